//! The names of the tool metrics, and their form in the `prometheus` crate.

use prometheus::proto::{Bucket, Counter, Histogram, LabelPair, Metric, MetricFamily, MetricType};

/// OpenTelemetry's buckets for tool durations, in seconds.
pub(super) const BUCKETS: [f64; 12] = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 30.0, 60.0];

#[derive(Default)]
pub(super) struct Latency {
    /// Weighted calls in each bucket; the last is for those past every edge.
    pub(super) counts: [f64; BUCKETS.len() + 1],
    pub(super) sum: f64,
}

type Labels<'a> = &'a [(&'a str, &'a str)];

#[derive(Default)]
pub(super) struct Family(Vec<Metric>);

impl Family {
    fn push(&mut self, labels: Labels, more: Labels) -> &mut Metric {
        let pairs = labels.iter().chain(more).map(|(name, value)| {
            let mut pair = LabelPair::default();
            pair.set_name((*name).to_owned());
            pair.set_value((*value).to_owned());
            pair
        });
        self.0.push_mut(Metric::from_label(pairs.collect()))
    }

    pub(super) fn counter(&mut self, labels: Labels, more: Labels, value: f64) {
        let mut counter = Counter::default();
        counter.set_value(value);
        self.push(labels, more).set_counter(counter);
    }

    pub(super) fn histogram(&mut self, labels: Labels, more: Labels, latency: &Latency) {
        let mut below = 0.0;
        let buckets = BUCKETS.iter().zip(latency.counts).map(|(edge, count)| {
            below += count;
            let mut bucket = Bucket::default();
            bucket.set_upper_bound(*edge);
            bucket.set_cumulative_count(below.round() as u64);
            bucket
        });
        let mut histogram = Histogram::default();
        histogram.set_bucket(buckets.collect());
        histogram.set_sample_count(latency.counts.iter().sum::<f64>().round() as u64);
        histogram.set_sample_sum(latency.sum);
        self.push(labels, more).set_histogram(histogram);
    }
}

#[derive(Default)]
pub(super) struct Families {
    pub(super) calls: Family,
    pub(super) duration: Family,
    pub(super) near_deadline: Family,
    pub(super) failures: Family,
    pub(super) symptoms: Family,
    pub(super) validation_failures: Family,
    pub(super) registrations: Family,
    pub(super) late_calls: Family,
}

impl Families {
    pub(super) fn into_vec(self) -> Vec<MetricFamily> {
        let named = [
            (self.calls, "tool_calls_total", "Tool calls, by outcome."),
            (self.duration, "tool_duration_seconds", "How long calls took, less those that spanned a page freeze."),
            (self.near_deadline, "tool_near_deadline_calls_total", "Calls that took over 80% of their deadline."),
            (self.failures, "tool_failures_total", "Calls that spent the error budget."),
            (self.symptoms, "tool_symptoms_total", "What alerts watch besides failures, by release and error type."),
            (self.validation_failures, "validation_failures_total", "Calls whose input broke the tool's schema."),
            (self.registrations, "registrations_total", "Tool registrations, by result."),
            (self.late_calls, "late_calls_total", "Calls that arrived over five minutes after they ended."),
        ];
        let families = named.into_iter().filter(|(family, ..)| !family.0.is_empty());
        families
            .map(|(Family(metrics), name, help)| {
                let mut family = MetricFamily::default();
                family.set_name(format!("toolwatch_{name}"));
                family.set_help(help.to_owned());
                family.set_field_type(if name.ends_with("_total") {
                    MetricType::COUNTER
                } else {
                    MetricType::HISTOGRAM
                });
                family.set_metric(metrics);
                family
            })
            .collect()
    }
}
