//! Feeds the lint rules from stored descriptors and traffic.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::activity::{Activity, whole};
use crate::lint::{self, Descriptor, Finding, Traffic};
use crate::store::read::{DescriptorVersion, ToolEvents, Totals};

/// `None` where the text is no descriptor, as when it was cut at the size limit.
pub(super) fn parse(version: &DescriptorVersion) -> Option<Descriptor> {
    let mut descriptor: Descriptor = serde_json::from_str(&version.descriptor).ok()?;
    descriptor.name.clone_from(&version.tool);
    Some(descriptor)
}

/// Findings by app and tool. A descriptor counts if its tool was active since `since`.
pub(super) fn of(
    activity: &Activity,
    descriptors: &[DescriptorVersion],
    since: Timestamp,
) -> BTreeMap<(String, String), Vec<Finding>> {
    let mut apps = BTreeMap::<&str, Vec<Descriptor>>::new();
    for version in descriptors {
        if version.until >= since || activity.contains_key(&(version.app.clone(), version.tool.clone())) {
            apps.entry(&version.app).or_default().extend(parse(version));
        }
    }
    let declared = apps.iter().map(|(app, descriptors)| (*app, lint::descriptors(descriptors)));
    let observed = activity
        .iter()
        .map(|((app, tool), (totals, events))| (app.as_str(), lint::traffic(&traffic(tool, totals, events))));

    let mut found = BTreeMap::<_, Vec<_>>::new();
    for (app, findings) in declared.chain(observed) {
        for finding in findings {
            found.entry((app.to_owned(), finding.tool.clone())).or_default().push(finding);
        }
    }
    found
}

fn traffic(tool: &str, totals: &Totals, events: &ToolEvents) -> Traffic {
    Traffic {
        tool: tool.to_owned(),
        calls: whole(totals.calls),
        registrations: events.registrations,
        unmonitored_registrations: events.unmonitored_registrations,
        unlisted_registrations: events.unlisted_registrations,
        glasses_is_error: whole(totals.glasses_is_error),
        glasses_non_text: whole(totals.glasses_non_text),
        accepted_invalid: whole(totals.accepted_invalid),
        late_successes: events.late_successes,
        home_calls: whole(totals.home),
        home_failures: whole(totals.home_failures),
        away_calls: whole(totals.away),
        away_failures: whole(totals.away_failures),
        scoped: events.scoped,
    }
}
