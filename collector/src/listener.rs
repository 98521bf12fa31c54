//! The accept loop of both listeners. `axum::serve` bounds neither connections nor the time that headers may take.
//!
//! - Connections never take the file descriptors that the spool and ClickHouse need.
//! - At the limit, the connection that has been idle longest gives its place to a new one.

use std::collections::BTreeMap;
use std::io::Write;
use std::pin::pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Poll;
use std::time::{Duration, Instant};

use axum::Router;
use http_body_util::BodyExt;
use hyper::body::{Body, Incoming};
use hyper::header::{CONNECTION, HeaderValue};
use hyper::{Request, Version};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tower::ServiceExt;

use crate::config::Limits;

/// Also the most that a request's headers may hold.
const CONNECTION_BUFFER: usize = 32 << 10;
/// What an HTTP/2 connection may have in transit, and how many requests it may have open.
const WINDOW_BYTES: u32 = 256 << 10;
const MAX_STREAMS: u32 = 16;
/// A connection of this age is asked to close, and is cut if it does not: hyper would wait for ever
/// on a client that reads no replies.
const CONNECTION_LIFE: Duration = Duration::from_secs(300);
/// Open files that are left for everything but the listeners.
const RESERVED_FILES: usize = 256;
const MAX_ADMIN_CONNECTIONS: usize = 512;
const TOO_MANY: &[u8] = b"HTTP/1.1 503 Service Unavailable\r\nretry-after: 5\r\nconnection: close\r\n\
    access-control-allow-origin: *\r\naccess-control-expose-headers: retry-after\r\n\
    content-type: text/plain\r\ncontent-length: 21\r\n\r\ntoo many connections\n";

/// How one listener treats its connections.
#[derive(Clone, Copy)]
pub struct Policy {
    max_connections: usize,
    header_timeout: Duration,
    life: Duration,
    /// The public listener also speaks HTTP/2, for gRPC. And it finishes a request even if the sender
    /// hangs up, as a page that is closing may.
    is_public: bool,
}

impl Policy {
    /// The public and the admin listener's. It raises the limit on open files as far as it goes, and shares that out.
    pub fn both(limits: &Limits) -> (Self, Self) {
        let most = getrlimit(Resource::Nofile).maximum;
        _ = setrlimit(Resource::Nofile, Rlimit { current: most, maximum: most });
        let files = getrlimit(Resource::Nofile).current.map_or(usize::MAX, |files| files as usize);
        let spare = files.saturating_sub(RESERVED_FILES).max(files / 2);
        let admin = (spare / 6).min(MAX_ADMIN_CONNECTIONS);
        let public = limits.max_connections.min(spare - admin);
        if public < limits.max_connections {
            tracing::info!(files, connections = public, "the limit on open files lowers limits.max_connections");
        }
        let policy = |max_connections, is_public| Self {
            max_connections,
            header_timeout: limits.request_timeout,
            life: CONNECTION_LIFE,
            is_public,
        };
        (policy(public, true), policy(admin, false))
    }

    fn protocols(&self) -> auto::Builder<TokioExecutor> {
        let mut http = auto::Builder::new(TokioExecutor::new());
        http.http1()
            .timer(TokioTimer::new())
            .header_read_timeout(self.header_timeout)
            .max_buf_size(CONNECTION_BUFFER)
            .half_close(self.is_public);
        http.http2()
            .timer(TokioTimer::new())
            .max_header_list_size(CONNECTION_BUFFER as u32)
            .max_concurrent_streams(MAX_STREAMS)
            .initial_connection_window_size(WINDOW_BYTES)
            .initial_stream_window_size(WINDOW_BYTES);
        if self.is_public { http } else { http.http1_only() }
    }
}

/// The connections that wait for their client to send something, longest idle first, each with the means to cut it.
#[derive(Default)]
struct Idle(Mutex<BTreeMap<(Instant, u64), CancellationToken>>);

impl Idle {
    fn queue(&self) -> MutexGuard<'_, BTreeMap<(Instant, u64), CancellationToken>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One connection's place among the idle ones.
struct Place {
    idle: Arc<Idle>,
    id: u64,
    since: Mutex<Instant>,
    cut: CancellationToken,
}

impl Place {
    fn set_idle(&self, is_idle: bool) {
        let (mut since, mut queue) = (self.since.lock().unwrap_or_else(PoisonError::into_inner), self.idle.queue());
        queue.remove(&(*since, self.id));
        if is_idle {
            *since = Instant::now();
            queue.insert((*since, self.id), self.cut.clone());
        }
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.set_idle(false);
    }
}

/// A request that has yet to be answered. Its connection is idle again once this is dropped.
struct Unanswered(Arc<Place>);

impl Unanswered {
    /// The connection is busy from the end of the body. Until then, each part renews its place.
    fn watch(self: &Arc<Self>, body: Incoming) -> axum::body::Body {
        self.0.set_idle(!body.is_end_stream());
        // A refused body is read on after the answer.
        let request = Arc::downgrade(self);
        let set_idle = move |is_idle| request.upgrade().iter().for_each(|request| request.0.set_idle(is_idle));
        let on_part = set_idle.clone();
        let at_end = std::future::poll_fn(move |_| {
            set_idle(false);
            Poll::Ready(None)
        });
        axum::body::Body::new(body.inspect_frame(move |_| on_part(true)).with_trailers(at_end))
    }
}

impl Drop for Unanswered {
    fn drop(&mut self) {
        self.0.set_idle(true);
    }
}

/// Serves `router` until `stop`, then lets the requests in flight finish. Each request carries its
/// peer's `IpAddr` as an extension.
pub async fn serve(listener: TcpListener, router: Router, policy: Policy, stop: CancellationToken) {
    let (slots, idle) = (Arc::new(Semaphore::new(policy.max_connections)), Arc::<Idle>::default());
    let http = Arc::new(policy.protocols());

    for id in 0.. {
        let Some(accepted) = stop.run_until_cancelled(listener.accept()).await else { break };
        let Ok((stream, peer)) = accepted.inspect_err(|error| tracing::warn!(%error, "cannot accept a connection"))
        else {
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        if slots.available_permits() == 0 {
            let Some((_, longest_idle)) = idle.queue().pop_first() else {
                _ = stream.into_std().and_then(|mut stream| stream.write(TOO_MANY));
                continue;
            };
            longest_idle.cancel();
        }
        let Ok(slot) = slots.clone().acquire_owned().await else { break };
        _ = stream.set_nodelay(true);
        let (router, opened, cut) = (router.clone(), Instant::now(), CancellationToken::new());
        let place = Arc::new(Place { idle: idle.clone(), id, since: Mutex::new(opened), cut: cut.clone() });
        place.set_idle(true);
        let service = hyper::service::service_fn(move |mut request: Request<Incoming>| {
            request.extensions_mut().insert(peer.ip());
            let (router, unanswered) = (router.clone(), Arc::new(Unanswered(place.clone())));
            async move {
                let is_http1 = request.version() < Version::HTTP_2;
                let Ok(mut reply) = router.oneshot(request.map(|body| unanswered.watch(body))).await;
                if is_http1 && opened.elapsed() > policy.life {
                    reply.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
                }
                Ok::<_, std::convert::Infallible>(reply)
            }
        });
        let (http, stop) = (http.clone(), stop.clone());
        tokio::spawn(cut.run_until_cancelled_owned(async move {
            let _slot = slot;
            // The first bytes tell the protocol, and hyper would wait for them without limit.
            let first_bytes = async { stream.peek(&mut [0]).await };
            stop.run_until_cancelled(timeout(policy.header_timeout, first_bytes)).await?.ok()?.ok()?;
            let mut connection = pin!(http.serve_connection(TokioIo::new(stream), service));
            let is_due = timeout(policy.life + 2 * policy.header_timeout, stop.cancelled());
            tokio::select! {
                ended = &mut connection => return ended.ok(),
                _ = is_due => connection.as_mut().graceful_shutdown(),
            }
            timeout(4 * policy.header_timeout, connection).await.ok()?.ok()
        }));
    }
    drop(listener);
    _ = timeout(Duration::from_secs(5), slots.acquire_many(policy.max_connections as u32)).await;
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
        let policy = Policy { max_connections: 1, header_timeout: Duration::from_millis(500), life, is_public: true };
        tokio::spawn(serve(listener, router, policy, CancellationToken::new()));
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
