//! Finds the leading release and error type of new incidents, before anyone is told of them.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::alerts::desk::Desk;
use crate::alerts::incident::{Cause, Incident};
use crate::store::alerting::{CauseQuery, LeadingCause};

/// Details are welcome, but an alert goes out without them if the store is slow. A later pass asks again.
const PATIENCE: Duration = Duration::from_secs(4);
/// So many names fit in a query's URL.
const TOOLS_AT_ONCE: usize = 200;

pub(super) async fn look_up(desk: &Desk, incidents: &mut [Incident]) {
    let mut wanted = BTreeMap::<(String, CauseQuery), Vec<&mut Incident>>::new();
    for incident in incidents.iter_mut().filter(|incident| incident.cause.is_none()) {
        if let Some(calls) = incident.lead.finding.calls.clone() {
            wanted.entry((incident.subject.app.clone(), calls)).or_default().push(incident);
        }
    }
    let mut wanted = Vec::from_iter(wanted);
    wanted.iter_mut().for_each(|(_, incidents)| incidents.sort_by(|a, b| desk.rank(a).cmp(&desk.rank(b))));
    wanted.sort_by(|(_, a), (_, b)| (a.len(), desk.rank(a[0])).cmp(&(b.len(), desk.rank(b[0]))));
    let ask = async {
        for ((app, calls), incidents) in &mut wanted {
            for incidents in incidents.chunks_mut(TOOLS_AT_ONCE) {
                let tools = Vec::from_iter(incidents.iter().map(|incident| incident.subject.tool.as_str()));
                let found = desk.store.causes(app, &tools, calls).await.unwrap_or_else(|error| {
                    tracing::warn!(%error, "cannot read the details of an alert");
                    Vec::new()
                });
                for incident in incidents {
                    let cause = |it: &LeadingCause| Cause {
                        release: it.release.clone(),
                        error_type: it.error_type.clone(),
                        visits: it.visits,
                        first_call: Some(it.first_call),
                    };
                    incident.cause =
                        Some(found.iter().find(|it| it.is_of(&incident.subject)).map(cause).unwrap_or_default());
                }
            }
        }
    };
    _ = tokio::time::timeout(PATIENCE, ask).await;
}
