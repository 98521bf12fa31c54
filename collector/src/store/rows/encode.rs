//! Writes a record as a row, with its values in the order of `columns.rs`.

use prost::encoding::encode_varint;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::columns::Table;
use super::row::Row;
use crate::model::{Attributes, Client, Detail, Origin, Record, Span, ToolCall};

/// Appends one entry to a spool record.
pub fn encode(origin: &Origin, record: &Record, out: &mut Vec<u8>) {
    let table = if matches!(record.detail, Detail::Call(_)) { Table::Calls } else { Table::Spans };
    let width = table.columns().count() as u8;
    let row = Row { table, width, second: record.device_second, identity: record.identity, bytes: Default::default() };
    row.write_with(out, |out| values(origin, record, out));
}

fn values(origin: &Origin, record: &Record, out: &mut Vec<u8>) {
    let span = &record.span;
    out.extend(span.start.to_le_bytes());
    out.extend(record.duration_ns().to_le_bytes());
    out.extend(span.trace_id);
    out.extend(span.span_id);
    string(out, span.parent_span_id.as_ref().filter(|id| **id != [0; 8]).map_or(&[][..], |id| id));
    strings(out, [&origin.app, &origin.environment, &origin.release]);
    out.push(record.device as u8);
    strings(out, [&record.tool, &record.session, &record.path]);
    out.push(record.late.into());
    strings(out, [&span.name]);
    out.extend([span.kind, span.status_code]);
    strings(out, [&span.status_message, &origin.resource, &extra(span, record.delay)]);
    encode_varint(span.attributes.len() as u64, out);
    for (key, value) in &span.attributes {
        strings(out, [key, value]);
    }
    match &record.detail {
        Detail::Call(call) => call_columns(call, out),
        Detail::Other(kind) => out.push(*kind as u8),
    }
    strings(out, [&record.user, &record.language, record.client.map_or("", Client::as_str)]);
    if let Detail::Call(call) = &record.detail {
        out.push(call.result.empty.into());
        out.extend(call.failure.group_v1.to_le_bytes());
    }
}

fn call_columns(call: &ToolCall, out: &mut Vec<u8>) {
    out.extend([call.outcome as u8, call.validation as u8]);
    strings(out, [&call.validation_pointer, &call.validation_keyword]);
    out.extend(call.weight.to_le_bytes());
    out.extend([call.spends_budget, call.frozen].map(u8::from));
    out.extend(call.deadline_ms.to_le_bytes());
    strings(out, [&call.route, &call.registered_path]);
    out.extend(call.result.size.unwrap_or(-1).to_le_bytes());
    out.extend([call.result.is_error, call.result.non_text, call.result.next_action].map(u8::from));
    strings(out, [&call.failure.kind, &call.failure.message, &call.failure.stack]);
    out.extend(call.failure.group.to_le_bytes());
}

fn string(out: &mut Vec<u8>, bytes: &[u8]) {
    encode_varint(bytes.len() as u64, out);
    out.extend_from_slice(bytes);
}

fn strings<const N: usize>(out: &mut Vec<u8>, texts: [&str; N]) {
    for text in texts {
        string(out, text.as_bytes());
    }
}

/// Attributes as a JSON object.
struct Object<'a>(&'a Attributes<'a>);

impl Serialize for Object<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

/// The value of the `resource` column.
pub fn resource(attributes: &Attributes, scope_name: &str, scope_version: &str) -> String {
    #[derive(Serialize)]
    struct Resource<'a> {
        attributes: Object<'a>,
        scope_name: &'a str,
        scope_version: &'a str,
    }
    serde_json::to_string(&Resource { attributes: Object(attributes), scope_name, scope_version })
        .expect("text always serialises")
}

/// The value of the `extra` column: the parts that few spans have, [`Record::delay`] among them.
fn extra(span: &Span, delay: i32) -> String {
    if span.trace_state.is_empty() && span.events.is_empty() && span.links.is_empty() {
        return if delay == 0 { String::new() } else { format!(r#"{{"delay":{delay}}}"#) };
    }
    let events =
        span.events.iter().map(|e| json!({"time": e.time, "name": e.name, "attributes": Object(&e.attributes)}));
    let links = span.links.iter().map(|link| {
        json!({
            "trace_id": hex::encode(link.trace_id),
            "span_id": hex::encode(link.span_id),
            "trace_state": link.trace_state,
            "attributes": Object(&link.attributes),
        })
    });
    let (events, links) = (Value::from_iter(events), Value::from_iter(links));
    json!({"trace_state": span.trace_state, "events": events, "links": links, "delay": delay}).to_string()
}
