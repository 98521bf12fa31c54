//! The JSON encoding. Any field may be missing or null, and unknown ones are ignored.

use std::cell::RefCell;
use std::fmt;
use std::marker::PhantomData;

use serde::Deserialize;
use serde::de::{Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::error::DecodeError;
use super::json_scalars::{Number, Str};
use super::limits::Usage;
use super::value::{Value, known};
use crate::model::{self, Attributes, SpanGroup, Text};

thread_local! {
    /// The running request's usage: derived `Deserialize` has no other way to carry state.
    static USAGE: RefCell<Usage> = RefCell::default();
}

pub(super) fn decode<'a>(body: &'a [u8], usage: &mut Usage) -> Result<Vec<SpanGroup<'a>>, DecodeError> {
    let body = body.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(body).trim_ascii_start();
    match body.first() {
        None => return Ok(Vec::new()),
        Some(b'{') => {}
        Some(_) => return Err(DecodeError::Malformed("JSON: expected an object".into())),
    }
    USAGE.set(*usage);
    let request = serde_json::from_slice::<Request>(body);
    *usage = USAGE.take();
    match request {
        Ok(request) => Ok(request.resource_spans.0),
        Err(error) => {
            usage.check()?;
            // The message can quote the body, at any length.
            let cause: String = error.to_string().chars().take(200).collect();
            Err(DecodeError::Malformed(format!("JSON: {cause}")))
        }
    }
}

/// A list entry as it is on the wire.
trait Entry {
    type Model;
    /// Whether it is part of an attribute's value, where the excess is cut and fails nothing.
    const IS_NESTED: bool = false;
    fn into_model(self) -> Self::Model;
    fn count(_: &Self::Model, usage: &mut Usage) -> Result<(), DecodeError> {
        if Self::IS_NESTED {
            usage.add_nested();
            return Ok(());
        }
        usage.add_item()
    }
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
                while !T::IS_NESTED || USAGE.with_borrow(Usage::has_room) {
                    let Some(entry) = entries.next_element::<Option<T>>()? else { return Ok(List(list)) };
                    let Some(entry) = entry.map(T::into_model) else { continue };
                    USAGE.with_borrow_mut(|usage| T::count(&entry, usage)).map_err(A::Error::custom)?;
                    list.push(entry);
                }
                while entries.next_element::<IgnoredAny>()?.is_some() {
                    USAGE.with_borrow_mut(Usage::add_nested);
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
    fn into_model(self) -> Self::Model {
        let resource: Attributes = self.resource.unwrap_or_default().attributes.0;
        SpanGroup { resource, scopes: self.scope_spans.0 }
    }
}

impl<'a> Entry for ScopeSpans<'a> {
    type Model = (Text<'a>, Text<'a>, Vec<model::Span<'a>>);
    fn into_model(self) -> Self::Model {
        let scope = self.scope.unwrap_or_default();
        (scope.name.0, scope.version.0, self.spans.0)
    }
}

impl<'a> Entry for Span<'a> {
    type Model = model::Span<'a>;
    fn count(_: &Self::Model, usage: &mut Usage) -> Result<(), DecodeError> {
        usage.add_span()
    }
    fn into_model(self) -> Self::Model {
        let status = self.status.unwrap_or_default();
        model::Span {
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
        }
    }
}

impl<'a> Entry for Event<'a> {
    type Model = model::Event<'a>;
    fn into_model(self) -> Self::Model {
        model::Event { time: self.time_unix_nano.unsigned(), name: self.name.0, attributes: self.attributes.0 }
    }
}

impl<'a> Entry for Link<'a> {
    type Model = model::Link<'a>;
    fn into_model(self) -> Self::Model {
        model::Link {
            trace_id: self.trace_id.id().unwrap_or_default(),
            span_id: self.span_id.id().unwrap_or_default(),
            trace_state: self.trace_state.0,
            attributes: self.attributes.0,
        }
    }
}

impl<'a> Entry for Attribute<'a> {
    type Model = (Text<'a>, Text<'a>);
    fn count((_, value): &Self::Model, usage: &mut Usage) -> Result<(), DecodeError> {
        usage.add_attribute(value.len())
    }
    fn into_model(self) -> Self::Model {
        (self.key.0, self.value.unwrap_or_default().0.into_text())
    }
}

impl<'a> Entry for MapEntry<'a> {
    type Model = (Text<'a>, Value<'a>);
    const IS_NESTED: bool = true;
    fn into_model(self) -> Self::Model {
        (self.key.0, self.value.unwrap_or_default().0)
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

/// The array or map that comes next. One that lies too deep is passed over, which takes no stack.
fn nested<'de, A: MapAccess<'de>, T: Deserialize<'de>>(
    fields: &mut A,
    value: fn(T) -> Value<'de>,
) -> Result<Option<Value<'de>>, A::Error> {
    if !USAGE.with_borrow_mut(Usage::enter) {
        return fields.next_value::<IgnoredAny>().map(|_| Some(Value::CUT));
    }
    let found = fields.next_value::<Option<T>>()?;
    USAGE.with_borrow_mut(Usage::leave);
    Ok(found.map(value))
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
                        Kind::ArrayValue => nested(&mut fields, |array: Array| Value::Array(array.values.0))?,
                        Kind::KvlistValue => nested(&mut fields, |map: Map| Value::Map(map.values.0))?,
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
    const IS_NESTED: bool = true;
    fn into_model(self) -> Self::Model {
        self.0
    }
}
