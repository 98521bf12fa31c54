//! The accept loop. `axum::serve` bounds neither connections nor the time that headers may take.

use std::io::Write;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Router;
use futures_util::TryFutureExt;
use hyper::Request;
use hyper::body::Incoming;
use hyper::header::{CONNECTION, HeaderValue};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tower::ServiceExt;

use crate::config::Limits;

/// Also the most that a request's headers may hold.
const CONNECTION_BUFFER: usize = 32 << 10;
/// A connection of this age is asked to close, and is cut if it does not: hyper would wait for ever
/// on a client that reads no replies.
const CONNECTION_LIFE: Duration = Duration::from_secs(300);
const TOO_MANY: &[u8] = b"HTTP/1.1 503 Service Unavailable\r\nretry-after: 5\r\nconnection: close\r\n\
    access-control-allow-origin: *\r\naccess-control-expose-headers: retry-after\r\n\
    content-type: text/plain\r\ncontent-length: 21\r\n\r\ntoo many connections\n";

/// Serves `router` until `stop`, then lets the requests in flight finish. Each request carries its
/// peer's `IpAddr` as an extension.
pub async fn serve(listener: TcpListener, router: Router, limits: Limits, stop: CancellationToken) {
    serve_with_life(listener, router, limits, stop, CONNECTION_LIFE).await;
}

async fn serve_with_life(
    listener: TcpListener,
    router: Router,
    limits: Limits,
    stop: CancellationToken,
    life: Duration,
) {
    let slots = Arc::new(Semaphore::new(limits.max_connections));
    let connections = GracefulShutdown::new();
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(limits.request_timeout).max_buf_size(CONNECTION_BUFFER);
    // A page that is closing may hang up before the reply; its last spans still count.
    http.half_close(true);

    while let Some(accepted) = stop.run_until_cancelled(listener.accept()).await {
        let Ok((stream, peer)) = accepted.inspect_err(|error| tracing::warn!(%error, "cannot accept a connection"))
        else {
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let Ok(slot) = slots.clone().try_acquire_owned() else {
            _ = stream.into_std().and_then(|mut stream| stream.write(TOO_MANY));
            continue;
        };
        _ = stream.set_nodelay(true);
        let (router, opened) = (router.clone(), Instant::now());
        let service = hyper::service::service_fn(move |mut request: Request<Incoming>| {
            request.extensions_mut().insert(peer.ip());
            router.clone().oneshot(request).map_ok(move |mut reply| {
                if opened.elapsed() > life {
                    reply.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
                }
                reply
            })
        });
        let connection = connections.watch(http.serve_connection(TokioIo::new(stream), service));
        tokio::spawn(async move {
            _ = tokio::time::timeout(life + 3 * limits.request_timeout, connection).await;
            drop(slot);
        });
    }
    drop(listener);
    _ = tokio::time::timeout(Duration::from_secs(5), connections.shutdown()).await;
}

#[cfg(test)]
mod tests {
    use axum::routing::get;
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    use tokio::net::TcpStream;

    use super::*;

    /// All that a new connection is sent, until the listener closes it.
    async fn exchange(life: Duration, paths: [&str; 2]) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let mut client = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
        let requests = paths.map(|path| format!("GET {path} HTTP/1.1\r\n\r\n")).concat();
        client.write_all(requests.as_bytes()).await.unwrap();

        let router = Router::new().route("/", get("answer")).route("/stuck", get(std::future::pending::<()>));
        let limits = Limits { request_timeout: Duration::from_millis(500), ..Limits::default() };
        tokio::spawn(serve_with_life(listener, router, limits, CancellationToken::new(), life));
        let mut replies = String::new();
        let read = tokio::time::timeout(Duration::from_secs(60), client.read_to_string(&mut replies));
        _ = read.await.expect("the connection stayed open");
        replies
    }

    #[tokio::test]
    async fn only_an_old_connection_is_asked_to_close() {
        for (life, answers, closes) in [(CONNECTION_LIFE, 2, false), (Duration::ZERO, 1, true)] {
            let replies = exchange(life, ["/", "/"]).await;
            assert_eq!((replies.matches("answer").count(), replies.contains("connection: close")), (answers, closes));
        }
    }

    #[tokio::test]
    async fn an_old_connection_that_does_not_finish_is_cut() {
        assert_eq!(exchange(Duration::ZERO, ["/stuck", "/"]).await, "");
    }
}
