//! The encoder against `prost`.

use std::collections::BTreeMap;

use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::common::v1::{AnyValue, KeyValue, any_value::Value as Any};
use opentelemetry_proto::tonic::resource::v1::Resource;
use opentelemetry_proto::tonic::trace::v1::{ResourceSpans, ScopeSpans, Span, Status, span::Event};
use proptest::collection::vec;
use proptest::prelude::*;
use prost::Message;
use serde_json::{Value, json};
use toolwatch_core::otlp::encode;

use crate::json_host::JsonHost;

/// Each generator gives the same thing twice: as the shell holds it, and as `prost` does.
fn attributes() -> impl Strategy<Value = (Value, Vec<KeyValue>)> {
    let lengths = prop_oneof![8 => 0..200usize, 1 => 16_370..16_390usize];
    let value = prop_oneof![
        ".{0,12}".prop_map(|text| (json!(text), Any::StringValue(text))),
        lengths.prop_map(|length| (json!("x".repeat(length)), Any::StringValue("x".repeat(length)))),
        any::<bool>().prop_map(|flag| (json!(flag), Any::BoolValue(flag))),
        (-(1i64 << 53) + 1..1 << 53).prop_map(|whole| (json!(whole), Any::IntValue(whole))),
        any::<i32>().prop_map(|whole| f64::from(whole) + 0.25).prop_map(|real| (json!(real), Any::DoubleValue(real))),
    ];
    let member = (prop_oneof![".{1,9}", Just("error.type".to_owned())], value);
    vec(member, 0..6).prop_map(BTreeMap::from_iter).prop_map(|members: BTreeMap<_, _>| {
        let object = members.iter().map(|(key, (value, _))| (key.clone(), value.clone())).collect();
        let pair =
            |(key, (_, value))| KeyValue { key, value: Some(AnyValue { value: Some(value) }), ..KeyValue::default() };
        (Value::Object(object), members.into_iter().map(pair).collect())
    })
}

/// Its time is still counted from its span's start.
fn event() -> impl Strategy<Value = (Value, Event)> {
    (0..100_000u64, ".{1,20}", attributes()).prop_map(|(time_ms, name, (object, attributes))| {
        let held = json!([time_ms, name, object]);
        (held, Event { time_unix_nano: time_ms * 1_000_000, name, attributes, ..Event::default() })
    })
}

fn record() -> impl Strategy<Value = (Value, Span)> {
    let ids = (any::<[u8; 16]>(), any::<[u8; 8]>(), any::<Option<[u8; 8]>>());
    let times = (1..4_000_000_000_000u64, 0..100_000_000u64);
    (".{1,20}", ids, times, attributes(), vec(event(), 0..3)).prop_map(
        |(name, (trace, id, parent), (start_ms, micros), (object, attributes), events)| {
            let (held_events, mut events): (Vec<_>, Vec<_>) = events.into_iter().unzip();
            for event in &mut events {
                event.time_unix_nano += start_ms * 1_000_000;
            }
            let bytes = [&trace[..], &id, &parent.unwrap_or_default()].concat();
            let words: Vec<_> = bytes.as_chunks().0.iter().map(|&word| u32::from_be_bytes(word)).collect();
            let record = json!({
                "name": name, "ids": words, "attributes": object, "events": held_events,
                "startTime": start_ms, "endTime": start_ms as f64 + (micros / 125 * 125) as f64 / 1000.0,
            });
            let span = Span {
                trace_id: trace.into(),
                span_id: id.into(),
                parent_span_id: parent.map(Vec::from).unwrap_or_default(),
                name,
                kind: 1,
                start_time_unix_nano: start_ms * 1_000_000,
                end_time_unix_nano: start_ms * 1_000_000 + micros / 125 * 125_000,
                status: object.get("error.type").map(|_| Status { code: 2, ..Status::default() }),
                attributes,
                events,
                ..Span::default()
            };
            (record, span)
        },
    )
}

fn request(attributes: &[KeyValue], spans: &[Span]) -> ExportTraceServiceRequest {
    let resource = Some(Resource { attributes: attributes.to_vec(), ..Resource::default() });
    let scope_spans = vec![ScopeSpans { spans: spans.to_vec(), ..ScopeSpans::default() }];
    let resource_spans = vec![ResourceSpans { resource, scope_spans, ..ResourceSpans::default() }];
    ExportTraceServiceRequest { resource_spans }
}

proptest! {
    #![proptest_config(crate::seeded(400))]

    #[test]
    fn prost_reads_back_as_many_records_as_fit(
        (resource, resource_attributes) in attributes(),
        pairs in vec(record(), 1..6),
        limit in prop_oneof![0..1500usize, Just(usize::MAX)],
        capacity in prop_oneof![0..1500usize, Just(900_000)],
    ) {
        let (records, spans): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        let host = JsonHost::new(&Value::Null);
        let mut buffer = vec![0; capacity];
        let encoded = encode(&host, host.hold(Some(&resource)), host.hold(Some(&records.into())), limit, &mut buffer);

        let count = encoded.records as usize;
        if count > 0 {
            let decoded = ExportTraceServiceRequest::decode(&buffer[..encoded.bytes]);
            prop_assert_eq!(decoded, Ok(request(&resource_attributes, &spans[..count])));
            prop_assert!(count == 1 || encoded.bytes <= limit);
        }
        if count < spans.len() {
            let room = if count == 0 { capacity } else { capacity.min(limit) };
            let slack = 8;
            let size = request(&resource_attributes, &spans[..=count]).encoded_len() + slack;
            prop_assert!(size > room, "one more would have fitted");
        }
    }
}
