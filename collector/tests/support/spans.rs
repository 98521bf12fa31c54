use std::time::Duration;

use serde_json::{Value, json};

pub fn now_ns() -> u64 {
    jiff::Timestamp::now().as_nanosecond() as u64
}

/// A span with random ids that took 20 ms and ended just now.
#[derive(Clone)]
pub struct SpanBuilder {
    fields: Value,
    attributes: Vec<(String, Value)>,
    end: u64,
    duration: u64,
}

pub fn span(name: &str) -> SpanBuilder {
    let (trace, span) = (format!("{:032x}", fastrand::u128(1..)), format!("{:016x}", fastrand::u64(1..)));
    let fields = json!({"traceId": trace, "spanId": span, "name": name, "kind": 1});
    SpanBuilder { fields, attributes: Vec::new(), end: now_ns(), duration: 20_000_000 }
}

pub fn call(tool: &str) -> SpanBuilder {
    span(&format!("execute_tool {tool}"))
        .attr("gen_ai.operation.name", "execute_tool")
        .attr("gen_ai.tool.name", tool)
        .outcome("ok")
}

impl SpanBuilder {
    /// An object is taken as an OTLP `AnyValue`.
    pub fn attr(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.attributes.retain(|(name, _)| name != key);
        self.attributes.push((key.to_owned(), value.into()));
        self
    }

    /// Sets a field of the OTLP span, such as `traceId` or `status`.
    pub fn field(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.fields[name] = value.into();
        self
    }

    pub fn outcome(self, outcome: &str) -> Self {
        self.attr("toolwatch.outcome", outcome)
    }

    pub fn millis(mut self, millis: u64) -> Self {
        self.duration = millis * 1_000_000;
        self
    }

    /// How long ago it ended.
    pub fn ago(mut self, ago: Duration) -> Self {
        self.end = now_ns() - ago.as_nanos() as u64;
        self
    }

    pub fn json(&self) -> Value {
        let mut span = json!({
            "startTimeUnixNano": (self.end - self.duration).to_string(),
            "endTimeUnixNano": self.end.to_string(),
            "attributes": attributes(&self.attributes),
        });
        span.as_object_mut().unwrap().extend(self.fields.as_object().unwrap().clone());
        span
    }
}

fn attributes(pairs: &[(impl AsRef<str>, Value)]) -> Value {
    let any = |value: &Value| match value {
        Value::String(_) => json!({"stringValue": value}),
        Value::Bool(_) => json!({"boolValue": value}),
        Value::Number(number) if number.is_f64() => json!({"doubleValue": value}),
        Value::Number(number) => json!({"intValue": number.to_string()}),
        other => other.clone(),
    };
    pairs.iter().map(|(key, value)| json!({"key": key.as_ref(), "value": any(value)})).collect()
}

pub fn export(app: &str, spans: impl IntoIterator<Item = Value>) -> Value {
    export_with(&[("service.name", app.into())], spans)
}

pub fn export_with(resource: &[(&str, Value)], spans: impl IntoIterator<Item = Value>) -> Value {
    json!({"resourceSpans": [{"resource": {"attributes": attributes(resource)}, "scopeSpans": [{"spans": Value::from_iter(spans)}]}]})
}
