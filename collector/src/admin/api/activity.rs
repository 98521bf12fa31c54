//! What the lists of tools, findings and releases are made from.

use std::collections::BTreeMap;

use crate::admin::state::State;
use crate::config::{Config, DEFAULT_DEADLINE_DEVICES};
use crate::model::Device;
use crate::store;
use crate::store::read::{Scope, Shortlist, ToolEvents, Totals};

/// What is known of each tool in a range, by app and name.
pub(super) type Activity = BTreeMap<(String, String), (Totals, ToolEvents)>;

/// A sum of sample weights, as a count.
pub(super) fn whole(weighted: f64) -> u64 {
    weighted.round() as u64
}

/// Whether the agent on this device gives a call up at its deadline.
pub(super) fn enforces_deadline(config: &Config, app: &str, device: Device) -> bool {
    config.apps.get(app).map_or(&DEFAULT_DEADLINE_DEVICES[..], |app| &app.deadline_devices).contains(&device)
}

/// Late successes that the agent had already reported as failures.
pub(super) fn unheard_successes(config: &Config, events: &ToolEvents) -> u64 {
    let enforced = events.late_successes.iter().filter(|(device, _)| enforces_deadline(config, &events.app, **device));
    enforced.map(|(_, count)| count).sum()
}

/// The tools that get a place, whichever one `scope` asks about. That one and those in the config always do.
pub(super) async fn shortlist(state: &State, scope: &Scope) -> Result<Shortlist, store::Error> {
    let apps = state.config.apps.iter();
    let configured = apps.flat_map(|(name, app)| app.tools.iter().map(move |tool| (name.as_str(), tool.as_str())));
    let all = Scope { tool: String::new(), ..scope.clone() };
    state.store.shortlist(&all, &scope.tool, &configured.collect::<Vec<_>>()).await
}
