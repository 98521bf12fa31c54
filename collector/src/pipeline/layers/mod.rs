//! Counts an MCP call once, however many layers trace it and in whatever order they report.
//!
//! The server's span is the best account of a call, but the client's may arrive first. So a span that a
//! better one may follow is stored at once as a plain span, and kept in reserve. If none follows in time,
//! it is stored again as the call.

mod family;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use family::{Families, Key, Role};

use super::classify::foreign::{Claim, LAYER, RESERVE_LAYER, Side};
use super::prepare::{Prepared, Sender, prepare};
use crate::model::{Span, SpanGroup, attribute, detached};
use crate::store::Store;

/// OpenTelemetry's SDKs send every five seconds, and the drain takes one more.
const WAIT: Duration = Duration::from_secs(7);
/// With this much in reserve, whichever span comes first is the call.
const MOST_RESERVE_BYTES: usize = 8 << 20;
const LOOKUP_TIMEOUT: Duration = Duration::from_secs(2);
/// Their ids travel in a query's URL.
const TRACES_AT_ONCE: usize = 500;

/// What is known of the latest calls that other SDKs reported.
#[derive(Default)]
pub struct Layers(Mutex<State>);

#[derive(Default)]
struct State {
    families: Families,
    reserves: VecDeque<Reserve>,
    reserve_bytes: usize,
}

/// A span as the call that it may become.
struct Reserve {
    key: Key,
    due: Instant,
    call: Prepared<'static>,
}

fn key(span: &Span) -> Key {
    (span.trace_id, span.span_id)
}

fn foreign_claim<'s>(span: &'s Span) -> Option<Claim<'s>> {
    Claim::of(span).filter(|claim| !claim.is_ours())
}

impl Layers {
    /// Marks each span of a request that is not to be stored as the call which it reports.
    pub fn assign(&self, groups: &mut [SpanGroup], sender: &Sender) {
        let foreign =
            groups.iter().filter(|group| attribute(&group.resource, "telemetry.sdk.name") != Some("toolwatch"));
        let spans = foreign.flat_map(|group| &group.scopes).flat_map(|(.., spans)| spans);
        let has_claims = spans.clone().any(|span| foreign_claim(span).is_some());
        let mut state = self.state();
        // Spans that claim nothing matter only between two that do.
        if !has_claims && !spans.clone().any(|span| state.families.knows(key(span))) {
            return;
        }
        state.families.age();
        for span in spans {
            state.families.add(key(span), span.parent_span_id.unwrap_or_default(), foreign_claim(span).as_ref());
        }
        for SpanGroup { resource, scopes } in groups {
            for (scope, version, spans) in scopes {
                for span in spans {
                    let Some(claim) = foreign_claim(span).filter(|claim| claim.side != Side::Within) else { continue };
                    let should_wait = claim.side == Side::Client || claim.may_be_inner;
                    let can_wait = should_wait && state.reserve_bytes < MOST_RESERVE_BYTES;
                    let layer = match state.families.decide(key(span), can_wait) {
                        Role::Call => continue,
                        Role::Layer if !should_wait => "extra",
                        // Its copies must have one identity, whether they had to wait or not.
                        Role::Layer => RESERVE_LAYER,
                        Role::Reserve => {
                            let scope = (scope.to_string().into(), version.to_string().into(), vec![span.detached()]);
                            state.keep(
                                key(span),
                                SpanGroup { resource: detached(resource), scopes: vec![scope] },
                                sender,
                            );
                            RESERVE_LAYER
                        }
                    };
                    span.attributes.insert(0, (LAYER.into(), layer.into()));
                }
            }
        }
    }

    /// The calls for which no better span has come by `now`, to this collector or to another.
    pub(super) async fn unclaimed(&self, store: &Store, now: Instant) -> Vec<Prepared<'static>> {
        let due = self.take_due(now);
        let mut served = Vec::new();
        for some in due.chunks(TRACES_AT_ONCE) {
            let traces: Vec<_> = some.iter().map(|reserve| reserve.key.0).collect();
            // Without ClickHouse, this collector's own memory decides.
            let Ok(Ok(parents)) = tokio::time::timeout(LOOKUP_TIMEOUT, store.parents_of_calls(&traces)).await else {
                break;
            };
            served.extend(parents);
        }
        self.conclude(due, served)
    }

    /// The time by which all that is now in reserve is due.
    pub(super) fn end() -> Instant {
        Instant::now() + WAIT
    }

    fn take_due(&self, now: Instant) -> Vec<Reserve> {
        let mut state = self.state();
        let count = state.reserves.partition_point(|reserve| reserve.due <= now);
        let due: Vec<_> = state.reserves.drain(..count).collect();
        state.reserve_bytes -= due.iter().map(|reserve| reserve.call.record.len()).sum::<usize>();
        due
    }

    fn conclude(&self, due: Vec<Reserve>, mut served: Vec<Key>) -> Vec<Prepared<'static>> {
        served.sort_unstable();
        let families = &mut self.state().families;
        let is_call =
            |reserve: &Reserve| families.conclude(reserve.key, |key| served.binary_search(&key).is_ok()) == Role::Call;
        due.into_iter().filter(is_call).map(|reserve| reserve.call).collect()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn keep(&mut self, key: Key, group: SpanGroup<'static>, sender: &Sender) {
        // What is wrong with the span is counted once, for its plain copy.
        if let Ok(mut call) = prepare(vec![group], sender)
            && call.accepted > 0
        {
            call.record.shrink_to_fit();
            self.reserve_bytes += call.record.len();
            self.reserves.push_back(Reserve { key, due: Layers::end(), call });
        }
    }
}
