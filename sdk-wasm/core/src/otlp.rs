//! Records as an OTLP `ExportTraceServiceRequest` in protobuf.

use crate::decimal::is_whole;
use crate::host::Record;
use crate::{Host, Ref, word};

const VARINT: u8 = 0;
const FIXED64: u8 = 1;
const LENGTH: u8 = 2;

const fn tag(field: u8, wire_type: u8) -> u8 {
    field << 3 | wire_type
}

const REQUEST_RESOURCE_SPANS: u8 = tag(1, LENGTH);
const RESOURCE: u8 = tag(1, LENGTH);
const RESOURCE_ATTRIBUTE: u8 = tag(1, LENGTH);
const SCOPE_SPANS: u8 = tag(2, LENGTH);
const SPAN: u8 = tag(2, LENGTH);
const SPAN_TRACE_ID: u8 = tag(1, LENGTH);
const SPAN_ID: u8 = tag(2, LENGTH);
const SPAN_PARENT_ID: u8 = tag(4, LENGTH);
const SPAN_NAME: u8 = tag(5, LENGTH);
const SPAN_KIND: u8 = tag(6, VARINT);
const SPAN_START: u8 = tag(7, FIXED64);
const SPAN_END: u8 = tag(8, FIXED64);
const SPAN_ATTRIBUTE: u8 = tag(9, LENGTH);
const SPAN_EVENT: u8 = tag(11, LENGTH);
const SPAN_STATUS: u8 = tag(15, LENGTH);
const EVENT_TIME: u8 = tag(1, FIXED64);
const EVENT_NAME: u8 = tag(2, LENGTH);
const EVENT_ATTRIBUTE: u8 = tag(3, LENGTH);
const STATUS_CODE: u8 = tag(3, VARINT);
const KEY: u8 = tag(1, LENGTH);
const VALUE: u8 = tag(2, LENGTH);
const STRING_VALUE: u8 = tag(1, LENGTH);
const BOOL_VALUE: u8 = tag(2, VARINT);
const INT_VALUE: u8 = tag(3, VARINT);
const DOUBLE_VALUE: u8 = tag(4, FIXED64);
const KIND_INTERNAL: u64 = 1;
const CODE_ERROR: u64 = 2;

/// Room for the outer lengths to grow. It also shows that text which was cut at the buffer's end did not fit.
const SLACK: usize = 8;
const LARGEST_EXACT_INTEGER: f64 = 9_007_199_254_740_991.0;

/// What [`encode`] wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoded {
    /// How many records, from the front of the list. 0 if the first is larger than the buffer.
    pub records: u32,
    /// The request's length.
    pub bytes: usize,
}

/// Encodes records from the front of `records` until the next would take the request past `limit`
/// bytes. The first record may pass `limit`, so that a large one still leaves, alone.
///
/// `buffer` must be under 2 MiB. `resource` is an object of attributes.
pub fn encode(host: &impl Host, resource: Ref, records: Ref, limit: usize, buffer: &mut [u8]) -> Encoded {
    let capacity = buffer.len();
    let mut out = Writer { host, buffer, at: 0 };
    let request = out.open(REQUEST_RESOURCE_SPANS);
    let header = out.open(RESOURCE);
    out.attributes(RESOURCE_ATTRIBUTE, resource);
    out.close(header);

    let scope = out.open(SCOPE_SPANS);
    let waiting = host.size(records);
    let mut count = 0;
    while count < waiting {
        let before = out.at;
        out.span(&host.record(records, count));
        let size = out.at + SLACK;
        if size > capacity || (size > limit && count > 0) {
            out.at = before;
            break;
        }
        count += 1;
    }
    out.close(scope);
    out.close(request);
    Encoded { records: count, bytes: out.at }
}

/// Writes past the buffer's end are lost, but `at` still counts them.
struct Writer<'a, H> {
    host: &'a H,
    buffer: &'a mut [u8],
    at: usize,
}

impl<H: Host> Writer<'_, H> {
    fn span(&mut self, record: &Record) {
        let span = self.open(SPAN);
        self.id(SPAN_TRACE_ID, &record.ids[..4]);
        self.id(SPAN_ID, &record.ids[4..6]);
        if record.ids[6] | record.ids[7] != 0 {
            self.id(SPAN_PARENT_ID, &record.ids[6..]);
        }
        self.text(SPAN_NAME, record.name);
        self.integer(SPAN_KIND, KIND_INTERNAL);
        self.time(SPAN_START, record.times[0]);
        self.time(SPAN_END, record.times[1]);
        self.attributes(SPAN_ATTRIBUTE, record.attributes);
        if record.events.exists() {
            for index in 0..self.host.size(record.events) {
                self.event(self.host.item(record.events, index), record.times[0]);
            }
        }
        if record.error_type.exists() {
            let status = self.open(SPAN_STATUS);
            self.integer(STATUS_CODE, CODE_ERROR);
            self.close(status);
        }
        self.close(span);
    }

    fn event(&mut self, event: Ref, span_start: f64) {
        let host = self.host;
        let start = self.open(SPAN_EVENT);
        self.time(EVENT_TIME, span_start + host.number(host.item(event, 0)));
        self.text(EVENT_NAME, host.item(event, 1));
        self.attributes(EVENT_ATTRIBUTE, host.item(event, 2));
        self.close(start);
    }

    /// Members that are not strings, numbers or booleans are left out.
    fn attributes(&mut self, tag: u8, object: Ref) {
        let host = self.host;
        let keys = host.keys(object);
        for index in 0..host.size(keys) {
            let key = host.item(keys, index);
            self.attribute(tag, key, host.get(object, key));
        }
    }

    fn attribute(&mut self, tag: u8, key: Ref, value: Ref) {
        let kind = self.host.kind(value);
        if !matches!(kind, word::BOOLEAN | word::NUMBER | word::STRING) {
            return;
        }
        let pair = self.open(tag);
        self.text(KEY, key);
        let any = self.open(VALUE);
        if kind == word::STRING {
            self.text(STRING_VALUE, value);
        } else {
            let number = self.host.number(value);
            if is_whole(number) && number.abs() <= LARGEST_EXACT_INTEGER {
                let tag = if kind == word::BOOLEAN { BOOL_VALUE } else { INT_VALUE };
                self.integer(tag, number as i64 as u64);
            } else {
                self.fixed(DOUBLE_VALUE, number.to_bits());
            }
        }
        self.close(any);
        self.close(pair);
    }

    fn text(&mut self, tag: u8, text: Ref) {
        let start = self.open(tag);
        if let Some(room) = self.buffer.get_mut(self.at..) {
            self.at += self.host.write_text(text, room);
        }
        self.close(start);
    }

    #[inline(never)]
    fn id(&mut self, tag: u8, words: &[u32]) {
        let start = self.open(tag);
        for word in words {
            self.eight(word.swap_bytes().into());
            self.at -= 4;
        }
        self.close(start);
    }

    fn time(&mut self, tag: u8, milliseconds: f64) {
        let microseconds = (milliseconds * 1000.0 + 0.5) as i64;
        self.fixed(tag, (microseconds as u64).wrapping_mul(1000));
    }

    fn fixed(&mut self, tag: u8, bits: u64) {
        self.byte(tag);
        self.eight(bits);
    }

    fn eight(&mut self, bits: u64) {
        if let Some(room) = self.buffer.get_mut(self.at..).and_then(<[u8]>::first_chunk_mut) {
            *room = bits.to_le_bytes();
        }
        self.at += 8;
    }

    fn integer(&mut self, tag: u8, value: u64) {
        self.byte(tag);
        self.varint(value);
    }

    fn varint(&mut self, mut value: u64) {
        while value > 127 {
            self.byte(value as u8 | 128);
            value >>= 7;
        }
        self.byte(value as u8);
    }

    /// Starts a length-delimited field with one byte kept for its length, which most need.
    fn open(&mut self, tag: u8) -> usize {
        self.byte(tag);
        self.at += 1;
        self.at
    }

    /// Fills in the length, and moves the content up if that takes more than one byte.
    fn close(&mut self, start: usize) {
        let length = self.at - start;
        let extra = usize::from(length >= 1 << 7) + usize::from(length >= 1 << 14);
        if let Some(field) = self.buffer.get_mut(start..self.at + extra) {
            field.copy_within(..length, extra);
        }
        self.at = start - 1;
        self.varint(length as u64);
        self.at += length;
    }

    fn byte(&mut self, byte: u8) {
        if let Some(slot) = self.buffer.get_mut(self.at) {
            *slot = byte;
        }
        self.at += 1;
    }
}
