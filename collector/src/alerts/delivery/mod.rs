//! Takes incidents to Slack, PagerDuty and webhooks. Each destination has a task of its own, so that a broken one
//! delays no other.

mod message;
mod outbox;
mod pagerduty;
mod post;
mod slack;
mod webhook;

use anyhow::Result;
use url::Url;

pub(super) use self::outbox::Outbox;
use self::post::Poster;
use crate::config::{Destination, Service};

const TEST_ATTEMPTS: u32 = 3;

/// Sends a test message, and says why if the destination does not take it.
pub async fn send_test(destination: &Destination, console: &Url) -> Result<()> {
    let bodies = match destination.service {
        Service::Slack => vec![slack::test(console)],
        Service::PagerDuty => pagerduty::test(destination, console),
        Service::Webhook => vec![webhook::test(console)],
    };
    let (poster, mut failures) = (Poster::new(destination)?, 0);
    while let Err(failure) = poster.post(&bodies).await {
        failures += 1;
        let pause = failure.pause(failures);
        if !failure.is_passing || failures == TEST_ATTEMPTS || pause.as_secs() > 30 {
            return Err(failure.into());
        }
        tokio::time::sleep(pause).await;
    }
    Ok(())
}
