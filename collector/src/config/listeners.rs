//! Where the two listeners may be, and who can reach them there.

use std::net::{Ipv4Addr, SocketAddr};

use anyhow::ensure;
use serde::{Deserialize, Serialize};
use url::{Host, Url};

use super::Config;

/// Who signs people in to the admin listener.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum AdminAuth {
    /// Toolwatch does, by its token. With no token, only this machine is answered.
    #[default]
    Token,
    /// A proxy on this machine does, and whatever it lets through is answered.
    Proxy,
}

/// Where a listener is reached: as configured, or else at the address that it is bound to.
pub fn listener_url(configured: Option<&Url>, mut bound: SocketAddr) -> anyhow::Result<Url> {
    if bound.ip().is_unspecified() {
        bound.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    Ok(configured.cloned().map_or_else(|| format!("http://{bound}").parse(), Ok)?)
}

fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// Whether both cannot be bound at once. `[::]` takes IPv4's addresses too.
fn clash(a: SocketAddr, b: SocketAddr) -> bool {
    let covers = |a: SocketAddr, b: SocketAddr| a.ip().is_unspecified() && (a.is_ipv6() || b.is_ipv4());
    a.port() != 0 && a.port() == b.port() && (a.ip() == b.ip() || covers(a, b) || covers(b, a))
}

impl Config {
    /// Refuses to put a listener where it would be open to anyone, or where another one is.
    pub fn check_listeners(&self) -> anyhow::Result<()> {
        let engine = self.clickhouse.url.is_none().then(|| (Ipv4Addr::LOCALHOST, self.engine.port).into());
        let addresses =
            [("ingest_addr", Some(self.ingest_addr)), ("admin_addr", Some(self.admin_addr)), ("engine.port", engine)];
        for (first, second) in [(0, 1), (0, 2), (1, 2)] {
            if let ((one, Some(a)), (other, Some(b))) = (addresses[first], addresses[second]) {
                ensure!(!clash(a, b), "{one} and {other} are both on port {}; give each its own", a.port());
            }
        }
        ensure!(
            !self.apps.is_empty() || self.ingest_addr.ip().is_loopback(),
            "ingest_addr {} is not loopback, and with no app configured anyone could write to it; \
             add an [apps.NAME] section with keys and origins to the file given by --config",
            self.ingest_addr
        );
        let is_ingest = |url: &Url| {
            self.ingest_url.as_ref().is_some_and(|own| own.origin() == url.origin() && own.path() == url.path())
                || (is_local(url) && url.port_or_known_default() == Some(self.ingest_addr.port()))
        };
        ensure!(
            !self.telemetry.otlp_endpoint.as_ref().is_some_and(is_ingest),
            "telemetry.otlp_endpoint is this collector, where each of its own spans would cause another; name another backend"
        );
        let is_public = self.console_url.as_ref().is_some_and(|url| !is_local(url));
        if self.tokens()?.is_empty() {
            ensure!(
                self.admin_addr.ip().is_loopback(),
                "admin_addr {} is not loopback, so it needs a token; set admin_token or TOOLWATCH_ADMIN_TOKEN",
                self.admin_addr
            );
            ensure!(
                !is_public || self.admin_auth == AdminAuth::Proxy,
                "console_url is not on this machine, and with no token anyone who reaches it could read everything; \
                 set admin_token or TOOLWATCH_ADMIN_TOKEN, or admin_auth = \"proxy\" if your proxy signs people in"
            );
        }
        Ok(())
    }
}
