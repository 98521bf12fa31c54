//! Who may write, and how fast: keys, origins and rate limits.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::num::NonZeroU32;
use std::sync::Arc;

use axum::http::header::ORIGIN;
use axum::http::request::Parts;
use governor::clock::Clock;
use governor::{DefaultDirectRateLimiter, DefaultKeyedRateLimiter, Quota, RateLimiter};
use ipnet::IpNet;

use super::refusal::Refusal;
use crate::config::{App, Config};
use crate::metrics::RefusalReason;

/// A sender that has been quiet may send this many seconds' worth at once.
const BURST_SECONDS: NonZeroU32 = NonZeroU32::new(10).unwrap();

/// A configured app, with its allowances.
pub(super) struct Tenant {
    pub(super) name: String,
    pub(super) app: App,
    whole: DefaultDirectRateLimiter,
    clients: DefaultKeyedRateLimiter<IpAddr>,
}

pub(super) struct Gate {
    by_key: HashMap<String, Arc<Tenant>>,
    trusted_proxies: Vec<IpNet>,
}

fn burst(rate: NonZeroU32) -> NonZeroU32 {
    rate.saturating_mul(BURST_SECONDS)
}

fn offered_key(request: &Parts) -> Option<&str> {
    let in_header = request.headers.get("x-toolwatch-key").and_then(|value| value.to_str().ok());
    in_header.or_else(|| request.uri.query()?.split('&').find_map(|pair| pair.strip_prefix("key=")))
}

/// Enough of an unknown key to recognise it by. It may be a secret, put where the public key goes.
fn shown(key: &str) -> String {
    let is_public = key.starts_with("pk_") || key.starts_with("pk-");
    if is_public { key.to_owned() } else { key.chars().take(4).chain(['…']).collect() }
}

impl Gate {
    pub(super) fn new(config: &Config) -> Self {
        let quota = |rate| Quota::per_second(rate).allow_burst(burst(rate));
        let mut by_key = HashMap::new();
        for (name, app) in &config.apps {
            let tenant = Arc::new(Tenant {
                name: name.clone(),
                app: app.clone(),
                whole: RateLimiter::direct(quota(app.spans_per_second)),
                clients: RateLimiter::keyed(quota(app.client_spans_per_second)),
            });
            by_key.extend(app.keys.iter().map(|key| (key.clone(), tenant.clone())));
        }
        Self { by_key, trusted_proxies: config.trusted_proxies.clone() }
    }

    /// The app that the request's key belongs to, or `None` if no app is configured.
    pub(super) fn admit(&self, request: &Parts) -> Result<Option<&Tenant>, Refusal> {
        if self.by_key.is_empty() {
            return Ok(None);
        }
        let tenant = self.by_key.get(offered_key(request).ok_or(Refusal::MissingKey)?).ok_or(Refusal::UnknownKey)?;
        // Servers send no origin. The check keeps other sites' pages from using the key.
        match request.headers.get(ORIGIN) {
            Some(origin) if !tenant.app.allows_origin(origin.to_str().unwrap_or_default()) => {
                Err(Refusal::ForbiddenOrigin)
            }
            _ => Ok(Some(tenant)),
        }
    }

    /// For a refusal that the app's owner can mend: the app that was meant, the reason and what was wrong.
    pub(super) fn explain(&self, request: &Parts, refusal: &Refusal) -> Option<(&str, RefusalReason, String)> {
        let key = offered_key(request);
        let origin = request.headers.get(ORIGIN).and_then(|origin| origin.to_str().ok());
        let (reason, detail) = match refusal {
            Refusal::MissingKey | Refusal::UnknownKey => (RefusalReason::Key, key.map_or("no key".to_owned(), shown)),
            Refusal::ForbiddenOrigin => (RefusalReason::Origin, origin.unwrap_or_default().to_owned()),
            Refusal::RateLimited { setting, .. } => (RefusalReason::Rate, (*setting).to_owned()),
            _ => return None,
        };
        let by_origin = || {
            let origin = origin?;
            let owners = self.by_key.values().filter(|tenant| tenant.app.allows_origin(origin));
            owners.filter(|tenant| !tenant.app.origins.iter().any(|any| any == "*")).min_by_key(|tenant| &tenant.name)
        };
        let tenant = key.and_then(|key| self.by_key.get(key)).or_else(by_origin);
        Some((tenant.map_or("", |tenant| &tenant.name), reason, detail))
    }

    /// Forgets the clients whose allowance has refilled.
    pub(super) fn forget_idle_clients(&self) {
        for tenant in self.by_key.values() {
            tenant.clients.retain_recent();
            tenant.clients.shrink_to_fit();
        }
    }

    /// The nearest address that is not one of our proxies. An IPv6 client is its whole /64.
    pub(super) fn client(&self, peer: IpAddr, request: &Parts) -> IpAddr {
        let headers = request.headers.get_all("x-forwarded-for").iter().rev();
        let mut hops = headers.flat_map(|value| value.to_str().unwrap_or_default().rsplit(',')).map(str::trim);
        let address = |hop: &str| hop.parse().ok().or_else(|| hop.parse::<SocketAddr>().ok().map(|socket| socket.ip()));
        let mut client = peer.to_canonical();
        while self.trusted_proxies.iter().any(|network| network.contains(&client))
            && let Some(hop) = hops.next().and_then(address)
        {
            client = IpAddr::to_canonical(&hop);
        }
        match client {
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        }
    }
}

/// What one request has taken from its allowances.
pub(super) struct Meter<'a> {
    tenant: &'a Tenant,
    client: IpAddr,
    paid: u32,
}

impl<'a> Meter<'a> {
    pub(super) fn new(tenant: &'a Tenant, client: IpAddr) -> Self {
        Self { tenant, client, paid: 0 }
    }

    /// Makes the request's cost at least `spans`, or a whole allowance if that is less. The client
    /// pays before the app does, so that one loud client cannot spend the app's allowance.
    pub(super) fn raise_to(&mut self, spans: usize) -> Result<(), Refusal> {
        let Tenant { app, clients, whole, .. } = self.tenant;
        let cost = (spans as u32).min(burst(app.client_spans_per_second.min(app.spans_per_second)).get());
        let Some(due) = NonZeroU32::new(cost.saturating_sub(self.paid)) else { return Ok(()) };
        // A retry pays for everything again, so it must wait until there is enough for all of it.
        let refuse = |wait: std::time::Duration, rate: NonZeroU32, setting| {
            Err(Refusal::RateLimited { setting, seconds: wait.as_secs() + u64::from(self.paid / rate) + 2 })
        };
        if let Ok(Err(until)) = clients.check_key_n(&self.client, due) {
            return refuse(
                until.wait_time_from(clients.clock().now()),
                app.client_spans_per_second,
                "client_spans_per_second",
            );
        }
        if let Ok(Err(until)) = whole.check_n(due) {
            return refuse(until.wait_time_from(whole.clock().now()), app.spans_per_second, "spans_per_second");
        }
        self.paid = cost;
        Ok(())
    }
}
