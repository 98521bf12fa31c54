//! The series about tools. They are kept here, not in the `prometheus` crate's vectors, because
//! those cannot weigh an observation, cap a label or expire a series.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use prometheus::proto::MetricFamily;
use serde::{Deserialize, Serialize};

use super::capped::Capped;
use super::families::{BUCKETS, Families, Family, Latency};
use super::sample::{Call, Fact, Sample};
use crate::model::{Device, Outcome};

const MAX_RELEASES: usize = 10;
const MAX_ERROR_TYPES: usize = 10;
const MAX_SYMPTOM_ERROR_TYPES: usize = 5;
const MAX_KEYWORDS: usize = 20;

/// A release or error type that is idle for the longest alert window counts in no rule, so a new one may take its place.
const UNUSED_AFTER: Duration = Duration::from_secs(6 * 3600);

/// Bounds on the labels that senders choose.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Caps {
    /// Apps, when none is configured.
    pub max_apps: usize,
    /// Environments of an app.
    pub max_environments: usize,
    /// Tools of an app in one environment.
    pub max_tools: usize,
    /// How long a series outlives its last use. The default outlasts the longest alert window.
    #[serde(with = "crate::duration")]
    pub idle_expiry: Duration,
}

impl Default for Caps {
    fn default() -> Self {
        Self { max_apps: 100, max_environments: 10, max_tools: 100, idle_expiry: Duration::from_secs(4 * 86_400) }
    }
}

/// A configured app's label values that always get series of their own.
pub struct Known {
    /// Its named tools.
    pub tools: BTreeSet<String>,
    /// Its named environments.
    pub environments: BTreeSet<String>,
}

#[derive(Default)]
struct Environment {
    late_calls: f64,
    tools: Capped<Tool>,
}

#[derive(Default)]
struct Tool {
    calls: BTreeMap<(Device, Outcome), f64>,
    latency: BTreeMap<Device, Latency>,
    near_deadline: f64,
    failures: Causes,
    symptoms: BTreeMap<&'static str, Causes>,
    validation_failures: Capped<f64>,
    registrations: BTreeMap<&'static str, f64>,
}

/// Counts by release, then by error type.
#[derive(Default)]
struct Causes(Capped<Capped<f64>>);

pub(super) struct ToolSeries {
    caps: Caps,
    known: BTreeMap<String, Known>,
    apps: Capped<Capped<Environment>>,
}

impl ToolSeries {
    pub(super) fn new(caps: Caps, known: BTreeMap<String, Known>) -> Self {
        Self { caps, known, apps: Capped::default() }
    }

    pub(super) fn count(&mut self, sample: &Sample, now: Instant) {
        let origin = &sample.origin;
        let known = self.known.get(&origin.app);
        let cap = |cap, is_known| if is_known { usize::MAX } else { cap };
        let max_tools = cap(self.caps.max_tools, known.is_some_and(|known| known.tools.contains(&*sample.tool)));
        let max_environments = cap(
            self.caps.max_environments,
            known.is_some_and(|known| known.environments.contains(&origin.environment)),
        );
        let app = self.apps.entry(&origin.app, cap(self.caps.max_apps, known.is_some()), now);
        let environment = app.entry(&origin.environment, max_environments, now);
        match &sample.fact {
            Fact::Call(call) => environment.tools.entry(&sample.tool, max_tools, now).count(call, &origin.release, now),
            Fact::LateCall { weight } => environment.late_calls += weight,
            Fact::Registration { result, error_type } => {
                let tool = environment.tools.entry(&sample.tool, max_tools, now);
                *tool.registrations.entry(result).or_default() += 1.0;
                if *result == "failed" {
                    *tool.symptom("registration_failed", &origin.release, error_type, now) += 1.0;
                }
            }
            Fact::SdkDrops { .. } => {}
        }
    }

    /// The current series. Idle ones are forgotten on the way.
    pub(super) fn collect(&mut self, now: Instant) -> Vec<MetricFamily> {
        let idle = self.caps.idle_expiry;
        let mut families = Families::default();
        self.apps.sweep(idle, now, |app, environments| {
            environments.sweep(idle, now, |env, environment| {
                families.late_calls.counter(&[("app", app), ("env", env)], &[], environment.late_calls);
                environment.tools.sweep(idle, now, |name, tool| {
                    tool.collect(&[("app", app), ("env", env), ("tool", name)], &mut families, idle, now);
                });
            });
        });
        families.into_vec()
    }
}

impl Tool {
    fn count(&mut self, call: &Call, release: &str, now: Instant) {
        let weight = call.weight;
        *self.calls.entry((call.device, call.outcome)).or_default() += weight;
        if let Some(seconds) = call.seconds {
            let latency = self.latency.entry(call.device).or_default();
            latency.counts[BUCKETS.partition_point(|edge| *edge < seconds)] += weight;
            latency.sum += seconds * weight;
        }
        if call.near_deadline {
            self.near_deadline += weight;
        }
        if call.spends_budget {
            *self.failures.entry(release, &call.error_type, MAX_ERROR_TYPES, now) += weight;
        }
        for symptom in call.symptoms() {
            *self.symptom(symptom, release, call.cause(), now) += weight;
        }
        if let Some(keyword) = &call.broken_keyword {
            *self.validation_failures.entry(keyword, MAX_KEYWORDS, now) += weight;
        }
    }

    fn symptom(&mut self, symptom: &'static str, release: &str, error_type: &str, now: Instant) -> &mut f64 {
        self.symptoms.entry(symptom).or_default().entry(release, error_type, MAX_SYMPTOM_ERROR_TYPES, now)
    }

    fn collect(&mut self, tool: &[(&str, &str)], out: &mut Families, idle: Duration, now: Instant) {
        for ((device, outcome), calls) in &self.calls {
            out.calls.counter(tool, &[("device", device.as_str()), ("outcome", outcome.as_str())], *calls);
        }
        for (device, latency) in &self.latency {
            out.duration.histogram(tool, &[("device", device.as_str())], latency);
        }
        out.near_deadline.counter(tool, &[], self.near_deadline);
        self.failures.collect(tool, &mut out.failures, idle, now);
        for (symptom, causes) in &mut self.symptoms {
            causes.collect(&[tool, &[("symptom", symptom)]].concat(), &mut out.symptoms, idle, now);
        }
        self.validation_failures
            .sweep(idle, now, |keyword, count| out.validation_failures.counter(tool, &[("keyword", keyword)], *count));
        for (result, count) in &self.registrations {
            out.registrations.counter(tool, &[("result", result)], *count);
        }
    }
}

impl Causes {
    fn entry(&mut self, release: &str, error_type: &str, max_error_types: usize, now: Instant) -> &mut f64 {
        let types = self.0.recent_entry(release, MAX_RELEASES, UNUSED_AFTER, now);
        types.recent_entry(error_type, max_error_types, UNUSED_AFTER, now)
    }

    fn collect(&mut self, labels: &[(&str, &str)], out: &mut Family, idle: Duration, now: Instant) {
        self.0.sweep(idle, now, |release, types| {
            types.sweep(idle, now, |error_type, count| {
                out.counter(labels, &[("release", release), ("error_type", error_type)], *count);
            });
        });
    }
}
