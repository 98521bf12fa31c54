//! The JSON encoding. Any field may be missing or null, and unknown ones are ignored.

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;

use serde::Deserialize;
use serde::de::{Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::json_scalars::{Number, Str};
use super::limits::Usage;
use super::value::Value;
use super::{DecodeError, known};
use crate::model::{self, Attributes, SpanGroup, Text};

thread_local! {
    /// The running request's usage: derived `Deserialize` has no other way to carry state.
    static USAGE: Cell<Usage> = Cell::default();
}

pub(super) fn decode(body: &[u8]) -> Result<Vec<SpanGroup<'_>>, DecodeError> {
    let body = body.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(body).trim_ascii_start();
    match body.first() {
        None => return Ok(Vec::new()),
        Some(b'{') => {}
        Some(_) => return Err(DecodeError::Malformed("JSON: expected an object".into())),
    }
    USAGE.set(Usage::default());
    match serde_json::from_slice::<Request>(body) {
        Ok(request) => Ok(request.resource_spans.0),
        Err(error) => {
            USAGE.get().check()?;
            // The message can quote the body, at any length.
            let cause: String = error.to_string().chars().take(200).collect();
            Err(DecodeError::Malformed(format!("JSON: {cause}")))
        }
    }
}

/// A list entry as it is on the wire.
trait Entry {
    type Model;
    const IS_SPAN: bool = false;
    fn into_model(self) -> Result<Self::Model, DecodeError>;
}

/// A list whose entries are counted and converted as they are read.
struct List<T: Entry>(Vec<T::Model>);

impl<T: Entry> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Entry + Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Entries<T>(PhantomData<T>);
        impl<'de, T: Entry + Deserialize<'de>> Visitor<'de> for Entries<T> {
            type Value = List<T>;
            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a list")
            }
            fn visit_unit<E>(self) -> Result<List<T>, E> {
                Ok(List::default())
            }
            fn visit_seq<A: SeqAccess<'de>>(self, mut entries: A) -> Result<List<T>, A::Error> {
                let mut list = Vec::new();
                while let Some(entry) = entries.next_element::<Option<T>>()? {
                    let Some(entry) = entry else { continue };
                    let mut usage = USAGE.get();
                    *(if T::IS_SPAN { &mut usage.spans } else { &mut usage.items }) += 1;
                    USAGE.set(usage);
                    list.push(usage.check().and_then(|()| entry.into_model()).map_err(A::Error::custom)?);
                }
                Ok(List(list))
            }
        }
        deserializer.deserialize_any(Entries(PhantomData))
    }
}

macro_rules! messages {
    ($($name:ident { $($field:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
        struct $name<'a> { $($field: $type),* }
    )*};
}

messages! {
    Request { resource_spans: List<ResourceSpans<'a>> }
    ResourceSpans { resource: Option<Resource<'a>>, scope_spans: List<ScopeSpans<'a>> }
    Resource { attributes: List<Attribute<'a>> }
    ScopeSpans { scope: Option<Scope<'a>>, spans: List<Span<'a>> }
    Scope { name: Str<'a>, version: Str<'a> }
    Span {
        trace_id: Str<'a>,
        span_id: Str<'a>,
        parent_span_id: Str<'a>,
        trace_state: Str<'a>,
        name: Str<'a>,
        kind: Number,
        start_time_unix_nano: Number,
        end_time_unix_nano: Number,
        attributes: List<Attribute<'a>>,
        events: List<Event<'a>>,
        links: List<Link<'a>>,
        status: Option<Status<'a>>,
    }
    Status { code: Number, message: Str<'a> }
    Event { time_unix_nano: Number, name: Str<'a>, attributes: List<Attribute<'a>> }
    Link { trace_id: Str<'a>, span_id: Str<'a>, trace_state: Str<'a>, attributes: List<Attribute<'a>> }
    Attribute { key: Str<'a>, value: Option<AnyValue<'a>> }
    MapEntry { key: Str<'a>, value: Option<AnyValue<'a>> }
    Array { values: List<AnyValue<'a>> }
    Map { values: List<MapEntry<'a>> }
}

impl<'a> Entry for ResourceSpans<'a> {
    type Model = SpanGroup<'a>;
    fn into_model(self) -> Result<Self::Model, DecodeError> {
        let resource: Attributes = self.resource.unwrap_or_default().attributes.0;
        Ok(SpanGroup { resource, scopes: self.scope_spans.0 })
    }
}

impl<'a> Entry for ScopeSpans<'a> {
    type Model = (Text<'a>, Text<'a>, Vec<model::Span<'a>>);
    fn into_model(self) -> Result<Self::Model, DecodeError> {
        let scope = self.scope.unwrap_or_default();
        Ok((scope.name.0, scope.version.0, self.spans.0))
    }
}

impl<'a> Entry for Span<'a> {
    type Model = model::Span<'a>;
    const IS_SPAN: bool = true;
    fn into_model(self) -> Result<Self::Model, DecodeError> {
        let status = self.status.unwrap_or_default();
        Ok(model::Span {
            trace_id: self.trace_id.id().unwrap_or_default(),
            span_id: self.span_id.id().unwrap_or_default(),
            parent_span_id: if self.parent_span_id.0.is_empty() { Some([0; 8]) } else { self.parent_span_id.id() },
            trace_state: self.trace_state.0,
            name: self.name.0,
            kind: known(self.kind.unsigned(), model::Span::LAST_KIND),
            start: self.start_time_unix_nano.unsigned(),
            end: self.end_time_unix_nano.unsigned(),
            attributes: self.attributes.0,
            events: self.events.0,
            links: self.links.0,
            status_code: known(status.code.unsigned(), model::Span::STATUS_ERROR),
            status_message: status.message.0,
        })
    }
}

impl<'a> Entry for Event<'a> {
    type Model = model::Event<'a>;
    fn into_model(self) -> Result<Self::Model, DecodeError> {
        Ok(model::Event { time: self.time_unix_nano.unsigned(), name: self.name.0, attributes: self.attributes.0 })
    }
}

impl<'a> Entry for Link<'a> {
    type Model = model::Link<'a>;
    fn into_model(self) -> Result<Self::Model, DecodeError> {
        Ok(model::Link {
            trace_id: self.trace_id.id().unwrap_or_default(),
            span_id: self.span_id.id().unwrap_or_default(),
            trace_state: self.trace_state.0,
            attributes: self.attributes.0,
        })
    }
}

impl<'a> Entry for Attribute<'a> {
    type Model = (Text<'a>, Text<'a>);
    fn into_model(self) -> Result<Self::Model, DecodeError> {
        Ok((self.key.0, self.value.unwrap_or_default().0.into_text()?))
    }
}

impl<'a> Entry for MapEntry<'a> {
    type Model = (Text<'a>, Value<'a>);
    fn into_model(self) -> Result<Self::Model, DecodeError> {
        Ok((self.key.0, self.value.unwrap_or_default().0))
    }
}

/// The most common message, read straight into its one value.
#[derive(Default)]
struct AnyValue<'a>(Value<'a>);

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "camelCase")]
enum Kind {
    StringValue,
    BytesValue,
    BoolValue,
    IntValue,
    DoubleValue,
    ArrayValue,
    KvlistValue,
    #[serde(other)]
    Unknown,
}

impl<'de: 'a, 'a> Deserialize<'de> for AnyValue<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct OneOf;
        impl<'de> Visitor<'de> for OneOf {
            type Value = Value<'de>;
            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("an AnyValue")
            }
            fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Value<'de>, A::Error> {
                let integer = |number: Number| number.signed().map_or(Value::Double(number.float()), Value::Int);
                let mut value = Value::Empty;
                while let Some(kind) = fields.next_key()? {
                    let found = match kind {
                        Kind::StringValue | Kind::BytesValue => {
                            fields.next_value::<Option<Str>>()?.map(|text| Value::Text(text.0))
                        }
                        Kind::BoolValue => fields.next_value::<Option<bool>>()?.map(Value::Bool),
                        Kind::IntValue => fields.next_value::<Option<Number>>()?.map(integer),
                        Kind::DoubleValue => {
                            fields.next_value::<Option<Number>>()?.map(|number| Value::Double(number.float()))
                        }
                        Kind::ArrayValue => {
                            fields.next_value::<Option<Array>>()?.map(|array| Value::Array(array.values.0))
                        }
                        Kind::KvlistValue => fields.next_value::<Option<Map>>()?.map(|map| Value::Map(map.values.0)),
                        Kind::Unknown => fields.next_value::<IgnoredAny>().map(|_| None)?,
                    };
                    value = found.unwrap_or(value);
                }
                Ok(value)
            }
        }
        deserializer.deserialize_map(OneOf).map(AnyValue)
    }
}

impl<'a> Entry for AnyValue<'a> {
    type Model = Value<'a>;
    fn into_model(self) -> Result<Self::Model, DecodeError> {
        Ok(self.0)
    }
}
