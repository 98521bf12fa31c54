//! Records as rows, ready to insert. This is what the spool holds, so the drain decodes nothing.
//!
//! In spool format 1 a record is a run of entries: the table (u8), the span's device second (u32),
//! its identity (u64), the row's length (u32) and the row, in RowBinary for [`Table::columns`].
//! Those column lists are part of the format. New columns need a new table number.

use prost::encoding::encode_varint;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::model::{Attributes, Detail, Origin, Record, Span, ToolCall};

const ENTRY_HEADER: usize = 17;

/// A table that takes spooled rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Table {
    /// Tool calls.
    Calls = 0,
    /// All other spans.
    Spans = 1,
}

impl Table {
    /// The table with the columns that a row holds, as an `INSERT` names them.
    pub fn columns(self) -> String {
        let shared = "time, duration_ns, trace_id, span_id, parent_span_id, app, environment, release, device, tool, \
                      session, path, late, name, kind, status_code, status_message, resource, extra, other_attributes";
        match self {
            Self::Calls => format!(
                "calls ({shared}, outcome, validation, validation_pointer, validation_keyword, weight, spends_budget, \
                 frozen, deadline_ms, route, registered_path, result_size, result_is_error, result_non_text, \
                 result_next_action, error_type, error_message, error_stack, error_group)"
            ),
            Self::Spans => format!("spans ({shared}, record)"),
        }
    }
}

/// One spooled row.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    /// Where it goes.
    pub table: Table,
    /// See [`Record::device_second`].
    pub second: u32,
    /// See [`Record::identity`].
    pub identity: u64,
    /// The row in RowBinary.
    pub bytes: &'a [u8],
}

/// The rows of a spool record, or `None` if it is not one that [`encode`] wrote.
pub fn decode(mut record: &[u8]) -> Option<Vec<Row<'_>>> {
    let mut rows = Vec::new();
    while let Some((table, rest)) = record.split_first() {
        let table = [Table::Calls, Table::Spans].get(usize::from(*table)).copied()?;
        let (second, rest) = rest.split_first_chunk()?;
        let (identity, rest) = rest.split_first_chunk()?;
        let (length, rest) = rest.split_first_chunk()?;
        let (bytes, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        rows.push(Row { table, second: u32::from_le_bytes(*second), identity: u64::from_le_bytes(*identity), bytes });
        record = rest;
    }
    Some(rows)
}

/// Appends one entry to a spool record.
pub fn encode(origin: &Origin, record: &Record, out: &mut Vec<u8>) {
    let table = if matches!(record.detail, Detail::Call(_)) { Table::Calls } else { Table::Spans };
    let start = out.len();
    out.push(table as u8);
    out.extend(record.device_second.to_le_bytes());
    out.extend(record.identity.to_le_bytes());
    out.extend([0; 4]);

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
    let length = (out.len() - start - ENTRY_HEADER) as u32;
    out[start + ENTRY_HEADER - 4..][..4].copy_from_slice(&length.to_le_bytes());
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
