//! Seeded properties of the decoders, against the reference types' own encoders.

use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::common::v1::any_value::Value;
use opentelemetry_proto::tonic::common::v1::{AnyValue, ArrayValue, KeyValue, KeyValueList};
use opentelemetry_proto::tonic::resource::v1::Resource;
use opentelemetry_proto::tonic::trace::v1::span::{Event, Link};
use opentelemetry_proto::tonic::trace::v1::{ResourceSpans, ScopeSpans, Span, Status};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use prost::Message;
use toolwatch::otlp::{Encoding, decode};
use toolwatch::pipeline::{Sender, prepare};
use toolwatch::store::rows;

const NOW: u64 = 1_800_000_000_000_000_000;

fn pairs(values: impl Strategy<Value = AnyValue>) -> impl Strategy<Value = Vec<KeyValue>> {
    let keys =
        prop_oneof![".{0,8}", "session\\.id|error\\.type|url\\.path|toolwatch\\.(outcome|sample_weight|deadline_ms)"];
    vec((keys, values).prop_map(|(key, value)| KeyValue { key, value: Some(value), ..Default::default() }), 0..4)
}

fn attributes() -> impl Strategy<Value = Vec<KeyValue>> {
    let any_value = |value| AnyValue { value: Some(value) };
    let scalar = prop_oneof![
        "(?s).{0,12}".prop_map(Value::StringValue),
        any::<bool>().prop_map(Value::BoolValue),
        any::<i64>().prop_map(Value::IntValue),
        any::<i32>().prop_map(|n| Value::DoubleValue(f64::from(n) / 8.0)),
        vec(any::<u8>(), 0..5).prop_map(Value::BytesValue),
    ];
    pairs(scalar.prop_map(any_value).prop_recursive(3, 8, 3, move |inner| {
        prop_oneof![
            vec(inner.clone(), 0..3).prop_map(|values| Value::ArrayValue(ArrayValue { values })),
            pairs(inner).prop_map(|values| Value::KvlistValue(KeyValueList { values })),
        ]
        .prop_map(any_value)
    }))
}

prop_compose! {
    fn spans()(
        ids in any::<([u8; 16], [u8; 8])>(), name in ".{0,20}", kind in 0..8, code in 0..4, is_call in any::<bool>(),
        times in (NOW - 1_000_000_000_000..NOW, 0..20_000_000_000u64), mut attributes in attributes(), more in attributes(),
    ) -> Span {
        if is_call {
            let value = Some(AnyValue { value: Some(Value::StringValue("execute_tool".into())) });
            attributes.push(KeyValue { key: "gen_ai.operation.name".into(), value, ..Default::default() });
        }
        Span {
            trace_id: ids.0.into(), span_id: ids.1.into(), kind, attributes,
            start_time_unix_nano: times.0, end_time_unix_nano: times.0 + times.1,
            status: Some(Status { code, message: name.clone() }),
            events: vec![Event { time_unix_nano: times.0, name: name.clone(), attributes: more.clone(), ..Default::default() }],
            links: vec![Link { trace_id: ids.0.into(), span_id: ids.1.into(), attributes: more, ..Default::default() }],
            name, ..Default::default()
        }
    }
}

prop_compose! {
    fn requests()(attributes in attributes(), spans in vec(spans(), 0..4)) -> ExportTraceServiceRequest {
        ExportTraceServiceRequest { resource_spans: vec![ResourceSpans {
            resource: Some(Resource { attributes, ..Default::default() }),
            scope_spans: vec![ScopeSpans { spans, ..Default::default() }],
            ..Default::default()
        }] }
    }
}

fn record(body: &[u8], encoding: Encoding) -> Option<Vec<u8>> {
    let sender = Sender { now: NOW, retention_days: 30, ..Sender::default() };
    Some(prepare(decode(body, encoding, 100).ok()?.groups, &sender).ok()?.record)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn json_and_protobuf_give_the_same_rows(request in requests()) {
        let from_protobuf = record(&request.encode_to_vec(), Encoding::Protobuf).unwrap();
        prop_assert_eq!(rows::decode(&from_protobuf).unwrap().len(), request.resource_spans[0].scope_spans[0].spans.len());
        prop_assert_eq!(record(&serde_json::to_vec(&request).unwrap(), Encoding::Json).unwrap(), from_protobuf);
    }

    #[test]
    fn a_damaged_request_is_refused_or_gives_whole_rows(request in requests(), at in any::<prop::sample::Index>(), byte: u8) {
        for (mut body, encoding) in [(request.encode_to_vec(), Encoding::Protobuf), (serde_json::to_vec(&request).unwrap(), Encoding::Json)] {
            *at.get_mut(&mut body) = byte;
            prop_assert!(record(&body, encoding).is_none_or(|record| rows::decode(&record).is_some()));
        }
    }
}
