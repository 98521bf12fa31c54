//! The protobuf encoding. The numbers are the field numbers of opentelemetry-proto's trace.proto.

use base64::prelude::{BASE64_STANDARD, Engine};
use prost::encoding::decode_varint;

use super::error::DecodeError;
use super::limits::Usage;
use super::value::{Value, known, text};
use crate::model::{Attributes, Event, Link, Span, SpanGroup, Text};
use Field::{Bytes, Fixed, Varint};

type Result<T> = std::result::Result<T, DecodeError>;

enum Field<'a> {
    Varint(u64),
    Fixed(u64),
    Bytes(&'a [u8]),
    Fixed32,
}

fn malformed(why: &str) -> DecodeError {
    DecodeError::Malformed(format!("protobuf: {why}"))
}

/// Calls `visit` with each of a message's fields and its number.
#[inline]
fn fields<'a>(mut rest: &'a [u8], mut visit: impl FnMut((u64, Field<'a>)) -> Result<()>) -> Result<()> {
    let varint = |rest: &mut &[u8]| decode_varint(rest).map_err(|_| malformed("a number is cut short"));
    let short = || malformed("a field is cut short");
    while !rest.is_empty() {
        let tag = varint(&mut rest)?;
        let field = match tag & 7 {
            0 => Varint(varint(&mut rest)?),
            1 => {
                let (bytes, after) = rest.split_first_chunk().ok_or_else(short)?;
                rest = after;
                Fixed(u64::from_le_bytes(*bytes))
            }
            2 => {
                let length = usize::try_from(varint(&mut rest)?).map_err(|_| short())?;
                Bytes(rest.split_off(..length).ok_or_else(short)?)
            }
            5 => rest.split_off(..4).map(|_| Field::Fixed32).ok_or_else(short)?,
            _ => return Err(malformed("unknown wire type")),
        };
        if tag >> 3 == 0 {
            return Err(malformed("field number 0"));
        }
        visit((tag >> 3, field))?;
    }
    Ok(())
}

/// Calls `visit` with each occurrence of one length-delimited field.
fn each<'a>(message: &'a [u8], number: u64, mut visit: impl FnMut(&'a [u8]) -> Result<()>) -> Result<()> {
    fields(message, |field| match field {
        (found, Bytes(bytes)) if found == number => visit(bytes),
        _ => Ok(()),
    })
}

pub(super) fn decode<'a>(body: &'a [u8], usage: &mut Usage) -> Result<Vec<SpanGroup<'a>>> {
    let mut decoder = Decoder(usage);
    let mut groups = Vec::new();
    each(body, 1, |bytes| decoder.group(bytes).map(|group| groups.push(group)))?;
    Ok(groups)
}

struct Decoder<'u>(&'u mut Usage);

impl Decoder<'_> {
    fn group<'a>(&mut self, message: &'a [u8]) -> Result<SpanGroup<'a>> {
        self.0.add_item()?;
        let mut group = SpanGroup::default();
        fields(message, |field| match field {
            (1, Bytes(resource)) => each(resource, 1, |bytes| self.attribute(bytes, &mut group.resource)),
            (2, Bytes(bytes)) => self.scope(bytes).map(|scope| group.scopes.push(scope)),
            _ => Ok(()),
        })?;
        Ok(group)
    }

    fn scope<'a>(&mut self, message: &'a [u8]) -> Result<(Text<'a>, Text<'a>, Vec<Span<'a>>)> {
        self.0.add_item()?;
        let (mut name, mut version, mut spans) = (Text::default(), Text::default(), Vec::new());
        fields(message, |field| match field {
            (1, Bytes(scope)) => fields(scope, |field| {
                match field {
                    (1, Bytes(bytes)) => name = text(bytes),
                    (2, Bytes(bytes)) => version = text(bytes),
                    _ => {}
                }
                Ok(())
            }),
            (2, Bytes(bytes)) => self.span(bytes).map(|span| spans.push(span)),
            _ => Ok(()),
        })?;
        Ok((name, version, spans))
    }

    fn span<'a>(&mut self, message: &'a [u8]) -> Result<Span<'a>> {
        self.0.add_span()?;
        let mut span = Span { parent_span_id: Some([0; 8]), attributes: Vec::with_capacity(12), ..Span::default() };
        fields(message, |field| {
            match field {
                (1, Bytes(id)) => span.trace_id = id.try_into().unwrap_or_default(),
                (2, Bytes(id)) => span.span_id = id.try_into().unwrap_or_default(),
                (3, Bytes(bytes)) => span.trace_state = text(bytes),
                (4, Bytes(id)) if !id.is_empty() => span.parent_span_id = id.try_into().ok(),
                (5, Bytes(bytes)) => span.name = text(bytes),
                (6, Varint(kind)) => span.kind = known(kind, Span::LAST_KIND),
                (7, Fixed(time)) => span.start = time,
                (8, Fixed(time)) => span.end = time,
                (9, Bytes(bytes)) => self.attribute(bytes, &mut span.attributes)?,
                (11, Bytes(bytes)) => span.events.push(self.event(bytes)?),
                (13, Bytes(bytes)) => span.links.push(self.link(bytes)?),
                (15, Bytes(status)) => fields(status, |field| {
                    match field {
                        (2, Bytes(bytes)) => span.status_message = text(bytes),
                        (3, Varint(code)) => span.status_code = known(code, Span::STATUS_ERROR),
                        _ => {}
                    }
                    Ok(())
                })?,
                _ => {}
            }
            Ok(())
        })?;
        Ok(span)
    }

    fn event<'a>(&mut self, message: &'a [u8]) -> Result<Event<'a>> {
        self.0.add_item()?;
        let mut event = Event::default();
        fields(message, |field| {
            match field {
                (1, Fixed(time)) => event.time = time,
                (2, Bytes(bytes)) => event.name = text(bytes),
                (3, Bytes(bytes)) => self.attribute(bytes, &mut event.attributes)?,
                _ => {}
            }
            Ok(())
        })?;
        Ok(event)
    }

    fn link<'a>(&mut self, message: &'a [u8]) -> Result<Link<'a>> {
        self.0.add_item()?;
        let mut link = Link::default();
        fields(message, |field| {
            match field {
                (1, Bytes(id)) => link.trace_id = id.try_into().unwrap_or_default(),
                (2, Bytes(id)) => link.span_id = id.try_into().unwrap_or_default(),
                (3, Bytes(bytes)) => link.trace_state = text(bytes),
                (4, Bytes(bytes)) => self.attribute(bytes, &mut link.attributes)?,
                _ => {}
            }
            Ok(())
        })?;
        Ok(link)
    }

    fn attribute<'a>(&mut self, message: &'a [u8], into: &mut Attributes<'a>) -> Result<()> {
        let (key, value) = self.entry(message)?;
        let value = value.into_text();
        self.0.add_attribute(value.len())?;
        into.push((key, value));
        Ok(())
    }

    fn entry<'a>(&mut self, message: &'a [u8]) -> Result<(Text<'a>, Value<'a>)> {
        let (mut key, mut value) = (Text::default(), Value::Empty);
        fields(message, |field| {
            match field {
                (1, Bytes(bytes)) => key = text(bytes),
                (2, Bytes(bytes)) => value = self.value(bytes)?,
                _ => {}
            }
            Ok(())
        })?;
        Ok((key, value))
    }

    /// The entries of an array or a map that there is room for, or `None` if it lies too deep.
    fn nested<'a, T>(&mut self, list: &'a [u8], read: fn(&mut Self, &'a [u8]) -> Result<T>) -> Result<Option<Vec<T>>> {
        if !self.0.enter() {
            return Ok(None);
        }
        let mut entries = Vec::new();
        each(list, 1, |bytes| {
            if self.0.has_room() {
                entries.push(read(self, bytes)?);
            }
            self.0.add_nested();
            Ok(())
        })?;
        self.0.leave();
        Ok(Some(entries))
    }

    fn value<'a>(&mut self, message: &'a [u8]) -> Result<Value<'a>> {
        let mut value = Value::Empty;
        fields(message, |field| {
            value = match field {
                (1, Bytes(bytes)) => Value::Text(text(bytes)),
                (2, Varint(flag)) => Value::Bool(flag != 0),
                (3, Varint(number)) => Value::Int(number.cast_signed()),
                (4, Fixed(bits)) => Value::Double(f64::from_bits(bits)),
                (5, Bytes(list)) => self.nested(list, Self::value)?.map_or(Value::CUT, Value::Array),
                (6, Bytes(list)) => self.nested(list, Self::entry)?.map_or(Value::CUT, Value::Map),
                (7, Bytes(bytes)) => Value::Text(BASE64_STANDARD.encode(bytes).into()),
                _ => return Ok(()),
            };
            Ok(())
        })?;
        Ok(value)
    }
}
