//! Alerts: judged once, from ClickHouse, and then delivered from here or forwarded by Grafana and Prometheus.
//!
//! ```text
//! store -> evaluator -> judge -> ledger -> delivery -> Slack, PagerDuty, a webhook
//!                                      '-> gauges -> the rules that `export` writes
//! ```

mod delivery;
mod desk;
mod evaluator;
pub mod export;
mod file;
mod gauges;
pub mod incident;
pub mod judge;
mod ledger;
mod links;
mod receipt;
mod runbooks;
mod silence;
pub mod verdict;
mod view;
mod words;

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use prometheus::IntCounterVec;
use prometheus::proto::MetricFamily;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use url::Url;

use self::delivery::Outbox;
pub use self::delivery::send_test;
use self::desk::Desk;
use self::evaluator::Evaluator;
use self::incident::Incident;
use self::ledger::{Ledger, REMEMBERED};
pub use self::runbooks::{runbooks_html, runbooks_markdown};
pub use self::silence::Silence;
pub use self::view::{Firing, IncidentView};
use crate::config::Config;
use crate::metrics::Metrics;
use crate::model::Apps;
use crate::store::alerting::{RecordFilter, RecordKind};
use crate::store::read::{Bounded, Scope};
use crate::store::{self, Store};

/// How long a write through the API waits for ClickHouse, before it is left to the evaluator.
const SHARE_TIMEOUT: Duration = Duration::from_secs(3);

/// A handle on the running alerts.
#[derive(Clone)]
pub struct Alerts {
    desk: Arc<Desk>,
    deliveries: IntCounterVec,
    /// Whose incidents, silences and destinations it shows.
    apps: Apps,
}

impl Alerts {
    /// Starts judging and delivering, in tasks that end only at `shutdown` or by a panic.
    pub fn start(
        config: &Config,
        console: Url,
        store: Store,
        metrics: Arc<Metrics>,
        shutdown: &CancellationToken,
    ) -> anyhow::Result<(Self, JoinSet<()>)> {
        let desk = Arc::new(Desk::open(config, console, store)?);
        let (deliveries, mut tasks) = (gauges::delivery_counter()?, JoinSet::new());
        for destination in &desk.destinations {
            tracing::info!(destination = destination.name, "alerts go there");
            tasks.spawn(Outbox::new(desk.clone(), destination.clone(), &deliveries)?.run(shutdown.clone()));
        }
        if desk.destinations.is_empty() {
            tracing::info!("Slack is off: alerts show in the console and this log; set --slack-webhook to turn it on");
        }
        tasks.spawn(Evaluator::new(desk.clone(), metrics, &config.data_dir)?.run(shutdown.clone()));
        Ok((Self { desk, deliveries, apps: Apps::All }, tasks))
    }

    /// The same alerts, as someone sees them who may know only of `apps`.
    pub fn confined_to(&self, apps: &Apps) -> Self {
        Self { apps: apps.clone(), ..self.clone() }
    }

    /// The verdicts on every app, as metrics.
    pub fn metrics(&self) -> prometheus::Result<Vec<MetricFamily>> {
        gauges::families(&self.desk, &self.deliveries, Timestamp::now())
    }

    /// Whether other collectors use the same database.
    pub fn has_company(&self) -> bool {
        self.desk.standing.borrow().has_company
    }

    /// Every rule that is tripped now and not silenced, those of the longest known tools first.
    pub fn firing(&self) -> Vec<Firing> {
        self.desk.read(|ledger| {
            let mut incidents = Vec::from_iter(ledger.firing(Timestamp::now()));
            incidents.retain(|incident| self.apps.contains(&incident.subject.app));
            incidents.sort_by_key(|incident| self.desk.rank(incident));
            incidents.into_iter().flat_map(Firing::all).collect()
        })
    }

    /// The incidents that were open at some time in the scope's range: the open ones, worst first, then the
    /// others, newest first. The last two days need no ClickHouse.
    pub async fn incidents(&self, scope: &Scope, limit: usize) -> Result<Bounded<IncidentView>, store::Error> {
        let now = Timestamp::now();
        let Scope { app, environment, tool, since, until, .. } = scope.clone();
        let subject = crate::rules::Subject { app, environment, tool };
        let filter = RecordFilter { kind: RecordKind::Incident, subject, since, until, limit: limit + 1 };
        let mut ledger = self.desk.read(Ledger::clone);
        if since < now - REMEMBERED {
            ledger.merge(&self.desk.store.confined_to(&self.apps).records(&filter).await?);
        }
        let is_chosen = |it: &&Incident| {
            let names = [
                (&scope.app, &it.subject.app),
                (&scope.environment, &it.subject.environment),
                (&scope.tool, &it.subject.tool),
            ];
            names.iter().all(|(wanted, name)| wanted.is_empty() || wanted == name)
                && self.apps.contains(&it.subject.app)
                && it.ended.is_none_or(|end| end.at >= since)
                && until.is_none_or(|until| it.since < until)
        };
        let mut chosen = Vec::from_iter(ledger.incidents.iter().filter(is_chosen));
        chosen.sort_by_key(|it| {
            let is_silenced = ledger.silence(&it.subject, now).is_some();
            (it.ended.map(|_| Reverse(it.since)), is_silenced, Reverse(it.severity()), self.desk.rank(it))
        });
        let items = chosen.iter().take(limit).map(|incident| IncidentView::of(incident, &ledger, now)).collect();
        Ok(Bounded { items, truncated: chosen.len() > limit })
    }

    /// This collector's destinations, each with the cause if its last message failed.
    pub fn destinations(&self) -> Vec<(String, Option<String>)> {
        let error = |name| self.desk.standing.borrow().failing.get(name).map(|failing| failing.error.clone());
        let shown =
            self.desk.destinations.iter().filter(|it| it.scope.app.as_ref().is_none_or(|app| self.apps.contains(app)));
        shown.map(|it| (it.name.clone(), error(&it.name))).collect()
    }

    /// The silences that have not run out, the soonest to do so first.
    pub fn silences(&self) -> Vec<Silence> {
        let lasts = |silence: &&Silence| silence.lasts_until(Timestamp::now()) && self.apps.contains(&silence.app);
        let mut silences = self.desk.read(|ledger| Vec::from_iter(ledger.silences.iter().filter(lasts).cloned()));
        silences.sort_by_key(|silence| silence.until);
        silences
    }

    /// Takes in what other collectors have just written, if ClickHouse answers soon.
    pub async fn catch_up(&self) {
        if self.desk.standing.borrow().is_cut_off {
            return;
        }
        let read = self.desk.store.changed_records(Timestamp::now() - Duration::from_secs(300));
        if let Ok(Ok(records)) = tokio::time::timeout(SHARE_TIMEOUT, read).await {
            self.desk.change(|ledger| ledger.merge(&records)).await;
        }
    }

    /// Makes or changes a silence. It holds here at once; the answer says whether ClickHouse has it for the others.
    pub async fn put_silence(&self, silence: Silence) -> bool {
        let put = |ledger: &mut Ledger| {
            ledger.silences.put(silence, Timestamp::now());
            true
        };
        self.desk.change(put).await;
        matches!(tokio::time::timeout(SHARE_TIMEOUT, self.desk.share()).await, Ok(Ok(())))
    }
}
