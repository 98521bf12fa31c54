//! One simulated browser session, as the records that the SDK and a backend would send for it.

use std::time::{Duration, SystemTime};

use fastrand::Rng;
use opentelemetry::KeyValue;
use opentelemetry::trace::{SpanKind, Status};
use opentelemetry_sdk::trace::SpanData;
use xxhash_rust::xxh3::xxh3_64;

use super::export::{Record, Source, span};
use super::scenario::{App, Fault, Tool};
use crate::model::{DEFAULT_DEADLINE_MS, Device, Outcome, Validation};

/// Each kind of device: its share of visits, how much slower it is than a laptop, its user agent.
const DEVICES: [(Device, f64, f64, &str); 3] = [
    (Device::Glasses, 0.7, 1.6, "Mozilla/5.0 (Linux; Android 14; Greatwhite; wv) Simulated"),
    (Device::Mobile, 0.18, 1.2, "Mozilla/5.0 (Linux; Android 15) Mobile Simulated"),
    (Device::Desktop, 0.12, 1.0, "Mozilla/5.0 (X11; Linux x86_64) Simulated"),
];

pub(super) struct Visit<'a> {
    rng: &'a mut Rng,
    app: &'a App,
    release: &'a str,
    device: Device,
    slowness: f64,
    session: String,
    clock: SystemTime,
    path: String,
    records: Vec<Record>,
}

impl<'a> Visit<'a> {
    /// Plays a visit that begins at `start`. Its later records may lie in the future.
    pub(super) fn play(rng: &'a mut Rng, app: &'a App, release: &'a str, start: SystemTime) -> Vec<Record> {
        let mut draw = rng.f64();
        let (device, _, slowness, user_agent) = DEVICES
            .into_iter()
            .find(|(_, share, ..)| {
                draw -= share;
                draw < 0.0
            })
            .unwrap_or(DEVICES[0]);
        let mut visit = Self {
            session: format!("{:032x}", fastrand::u128(..)),
            path: "/".to_owned(),
            clock: start,
            records: Vec::new(),
            rng,
            app,
            release,
            device,
            slowness,
        };
        if visit.open_page(user_agent) {
            visit.use_tools();
        }
        visit.records
    }

    /// Says whether the device has WebMCP turned on.
    fn open_page(&mut self, user_agent: &'static str) -> bool {
        let has_host = !self.chance(0.06);
        let (host, wrapping) = if has_host { ("document", "patched") } else { ("none", "none") };
        self.note(
            "toolwatch.page",
            vec![
                KeyValue::new("toolwatch.host", host),
                KeyValue::new("toolwatch.wrapping", wrapping),
                KeyValue::new("user_agent.original", user_agent),
            ],
        );
        if self.chance(0.004) {
            self.note(
                "toolwatch.drops",
                vec![KeyValue::new("toolwatch.drop.reason", "page_closed"), KeyValue::new("toolwatch.drop.count", 1)],
            );
        }
        has_host
    }

    fn use_tools(&mut self) {
        let id = self.rng.u32(100..160).to_string();
        for tool in &self.app.tools {
            let wanted = self.chance(tool.odds);
            // A tool with a screen of its own is registered only when the wearer goes there.
            if !wanted && tool.route.is_some() {
                continue;
            }
            self.path = tool.path.replace("{id}", &id);
            self.register(tool, None);
            if self.chance(0.001) {
                self.register(tool, Some("Duplicate tool name"));
            }
            self.clock += Duration::from_millis(self.rng.u64(800..4000));
            if wanted && self.call(tool) == Outcome::Abandoned {
                return;
            }
            if tool.route.is_some() {
                self.note("toolwatch.unregister", vec![tool_name(tool)]);
            }
        }
    }

    fn register(&mut self, tool: &Tool, refusal: Option<&'static str>) {
        let descriptor = tool.descriptor();
        let fingerprint = format!("{:016x}", xxh3_64(descriptor.as_bytes()));
        let mut attributes = vec![
            tool_name(tool),
            KeyValue::new("toolwatch.descriptor.fingerprint", fingerprint),
            KeyValue::new("toolwatch.registration", refusal.map_or("ok", |_| "failed")),
        ];
        match refusal {
            None => attributes.push(KeyValue::new("toolwatch.descriptor", descriptor)),
            Some(message) => attributes.extend([
                KeyValue::new("error.type", "InvalidStateError"),
                KeyValue::new("exception.message", message),
            ]),
        }
        if tool.route.is_some() {
            attributes.push(KeyValue::new("toolwatch.scoped", true));
        }
        self.note("toolwatch.register", attributes);
    }

    fn call(&mut self, tool: &Tool) -> Outcome {
        let release = self.release;
        let fault = tool
            .faults
            .iter()
            .find(|fault| fault.release.as_ref().is_none_or(|only| only == release) && self.chance(fault.odds));
        let outcome = fault.map_or(Outcome::Ok, |fault| fault.outcome);
        let deadline = Duration::from_millis(DEFAULT_DEADLINE_MS.into());
        let settled = match outcome {
            Outcome::DeadlineMissed => deadline.mul_f64(1.05 + self.rng.f64() * 0.6),
            Outcome::InvalidInput => self.latency(3.0),
            _ => self.latency(tool.median_ms).min(deadline.mul_f64(0.9)),
        };

        let name = format!("execute_tool {}", tool.name);
        let mut call = span(name, self.clock, settled.min(deadline), None);
        call.attributes = vec![
            KeyValue::new("gen_ai.operation.name", "execute_tool"),
            tool_name(tool),
            KeyValue::new("toolwatch.outcome", outcome.as_str()),
            KeyValue::new("toolwatch.validation", validation(fault).as_str()),
            KeyValue::new("toolwatch.registered_path", self.path.clone()),
        ];
        if outcome == Outcome::Stale {
            "/".clone_into(&mut self.path);
        } else if let Some(route) = &tool.route {
            call.attributes.push(KeyValue::new("url.template", route.clone()));
        }
        if outcome == Outcome::Ok {
            call.attributes.push(KeyValue::new("toolwatch.result.size", self.rng.i64(40..900)));
        }
        if let Some(fault) = fault {
            self.describe(fault, tool, &mut call);
        }

        if outcome == Outcome::DeadlineMissed {
            let mut late = span("toolwatch.late_result", self.clock, settled, Some(&call.span_context));
            late.attributes = vec![
                tool_name(tool),
                KeyValue::new("toolwatch.late.outcome", Outcome::Ok.as_str()),
                KeyValue::new("toolwatch.read_only", tool.read_only),
            ];
            self.send(late);
        }
        if let Some(request) = tool.backend.as_ref().filter(|_| outcome != Outcome::InvalidInput) {
            self.serve(request, &call, settled);
        }
        self.clock = call.end_time;
        self.send(call);
        outcome
    }

    fn describe(&self, fault: &Fault, tool: &Tool, call: &mut SpanData) {
        let mut add = |key: &'static str, value: &str| call.attributes.push(KeyValue::new(key, value.to_owned()));
        if let Some((pointer, keyword)) = &fault.invalid {
            add("toolwatch.validation.pointer", pointer);
            add("toolwatch.validation.keyword", keyword);
        }
        if fault.outcome == Outcome::Ok {
            return;
        }
        add("error.type", fault.error.as_deref().unwrap_or(fault.outcome.as_str()));
        let message = fault.message.clone().unwrap_or_default();
        if !message.is_empty() {
            add("exception.message", &message);
        }
        if let Some(class) = &fault.error {
            let file = format!("https://{}.example/assets/app-{}.js", self.app.name, self.release);
            add("exception.type", class);
            add(
                "exception.stacktrace",
                &format!(
                    "{class}: {message}\n    at {} ({file}:212:31)\n    at async execute ({file}:48:9)",
                    tool.name
                ),
            );
        }
        if fault.outcome == Outcome::Handled {
            call.attributes.push(KeyValue::new("toolwatch.result.next_action", true));
        }
        call.status = Status::error(message);
    }

    /// The backend's side of a call: a request, and a query inside it.
    fn serve(&mut self, request: &str, call: &SpanData, took: Duration) {
        let part = |from, share| (call.start_time + took.mul_f64(from), took.mul_f64(share));
        let (start, duration) = part(0.15, 0.7);
        let mut server = span(request, start, duration, Some(&call.span_context));
        server.span_kind = SpanKind::Server;
        server.attributes.push(KeyValue::new("http.response.status_code", 200));
        let (start, duration) = part(0.2, 0.55);
        let mut query = span("SELECT places", start, duration, Some(&server.span_context));
        query.span_kind = SpanKind::Client;
        query.attributes.push(KeyValue::new("db.system.name", "postgresql"));
        let backend = Source::simulated(&format!("{}-backend", self.app.name), "41", Device::Server);
        self.records.extend([(backend.clone(), server), (backend, query)]);
    }

    /// Adds a record that takes no time.
    fn note(&mut self, name: &'static str, attributes: Vec<KeyValue>) {
        let record = span(name, self.clock, Duration::ZERO, None);
        self.send(SpanData { attributes, ..record });
    }

    fn send(&mut self, mut record: SpanData) {
        record
            .attributes
            .extend([KeyValue::new("session.id", self.session.clone()), KeyValue::new("url.path", self.path.clone())]);
        self.records.push((Source::simulated(&self.app.name, self.release, self.device), record));
    }

    fn chance(&mut self, odds: f64) -> bool {
        self.rng.f64() < odds
    }

    /// Roughly log-normal, as latencies are.
    fn latency(&mut self, median_ms: f64) -> Duration {
        let bell = (0..4).map(|_| self.rng.f64() - 0.5).sum::<f64>();
        Duration::from_secs_f64(median_ms * self.slowness * bell.exp() / 1000.0)
    }
}

fn tool_name(tool: &Tool) -> KeyValue {
    KeyValue::new("gen_ai.tool.name", tool.name.clone())
}

fn validation(fault: Option<&Fault>) -> Validation {
    match fault {
        Some(Fault { invalid: Some(_), .. }) => Validation::Failed,
        Some(Fault { coerced: true, .. }) => Validation::Coerced,
        _ => Validation::Passed,
    }
}
