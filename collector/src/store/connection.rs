//! From a `--clickhouse-url` to a client.

use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use clickhouse::{Client, Compression};
use hyper_util::rt::TokioExecutor;
use percent_encoding::percent_decode_str;
use url::Url;

/// `http://user:password@host:8123/database`, taken apart. It has no `Debug`: it holds a password.
#[derive(Clone)]
pub struct Address {
    server: Url,
    user: String,
    password: String,
    pub(super) database: String,
}

impl FromStr for Address {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        const FORM: &str =
            "write it as http://user:password@host:8123/database, with any / ? # in the password percent-encoded";
        let mut server = Url::parse(text.trim()).map_err(|error| anyhow!("not a URL ({error}); {FORM}"))?;
        ensure!(matches!(server.scheme(), "http" | "https"), "ClickHouse is reached over http or https; {FORM}");
        ensure!(server.query().is_none() && server.fragment().is_none(), "it has a query or a fragment; {FORM}");
        let decode = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
        let or = |part: String, default: &str| if part.is_empty() { default.to_owned() } else { part };
        let user = or(decode(server.username()), "default");
        let password = decode(server.password().unwrap_or_default());
        let database = or(decode(server.path().trim_matches('/')), "toolwatch");
        _ = server.set_username("");
        _ = server.set_password(None);
        server.set_path("");
        Ok(Self { server, user, password, database })
    }
}

impl Address {
    pub(super) fn client(&self) -> anyhow::Result<Client> {
        let client = if self.is_https() {
            let provider = rustls::crypto::CryptoProvider::get_default().context("no TLS provider is installed")?;
            let tls = hyper_rustls::HttpsConnectorBuilder::new()
                .with_provider_and_native_roots(provider.clone())
                .context("cannot load the system's CA certificates; install them, or name a file in SSL_CERT_FILE")?;
            // ClickHouse closes a connection that has been idle for 3 seconds.
            let http = hyper_util::client::legacy::Client::builder(TokioExecutor::new())
                .pool_idle_timeout(Duration::from_secs(2))
                .build(tls.https_only().enable_http1().build());
            Client::with_http_client(http)
        } else if self.is_local() {
            // A stopping engine waits 5 seconds for idle connections, and here a new one costs little.
            let mut builder = hyper_util::client::legacy::Client::builder(TokioExecutor::new());
            Client::with_http_client(builder.pool_max_idle_per_host(0).build_http())
        } else {
            Client::default()
        };
        Ok(client
            .with_url(self.server.as_str())
            .with_user(&self.user)
            .with_password(&self.password)
            .with_database(&self.database)
            .with_compression(Compression::None))
    }

    /// Whether the server is reached over TLS.
    pub fn is_https(&self) -> bool {
        self.server.scheme() == "https"
    }

    /// Whether the server is on this machine, where compression and kept connections save nothing.
    pub(super) fn is_local(&self) -> bool {
        matches!(self.server.host_str(), Some("127.0.0.1" | "localhost" | "[::1]"))
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};

    use super::*;

    #[tokio::test]
    async fn no_idle_connection_is_left_for_a_stopping_engine_to_wait_on() {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address: Address = format!("http://{}", listener.local_addr().unwrap()).parse().unwrap();
        let client = address.client().unwrap();
        let server = async {
            let mut stream = BufReader::new(listener.accept().await.unwrap().0);
            stream.fill_buf().await.unwrap();
            stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n").await.unwrap();
            tokio::time::timeout(Duration::from_secs(20), stream.read_to_end(&mut Vec::new())).await.is_ok()
        };
        let (answer, closed) = tokio::join!(client.query_raw("SELECT 1").execute(), server);
        assert!(answer.is_ok() && closed, "{answer:?}");
    }
}
