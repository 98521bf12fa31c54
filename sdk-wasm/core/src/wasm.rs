//! The wasm module's imports and exports. `src/core/bridge.ts` is the other side.

#![allow(unsafe_code, reason = "imports and unmangled exports are unsafe by definition")]

use core::mem::MaybeUninit;

use crate::host::{Dialect, Record};
use crate::{Host, Ref, Verdict, otlp, outcome, schema, word};

// SAFETY: where an import returns an enum, the shell gives only the numbers of its variants.
#[link(wasm_import_module = "host")]
unsafe extern "C" {
    safe fn kind(value: Ref) -> Ref;
    safe fn number(value: Ref) -> f64;
    safe fn size(value: Ref) -> u32;
    safe fn item(array: Ref, index: u32) -> Ref;
    safe fn keys(object: Ref) -> Ref;
    safe fn get(object: Ref, key: Ref) -> Ref;
    safe fn same(left: Ref, right: Ref) -> u32;
    safe fn matches(pattern: Ref, text: Ref) -> Verdict;
    safe fn has_format(format: Ref, text: Ref) -> Verdict;
    safe fn dialect(address: Ref) -> Dialect;
    safe fn resolve(schema: Ref) -> Ref;
    safe fn parse_member(object: Ref, key: Ref) -> Ref;
    safe fn blame(keyword: Ref);
    safe fn blame_within(key: Ref, index: u32);
    fn write_text(text: Ref, into: *mut u8, room: usize) -> usize;
    fn take_request(from: *const u8, length: usize);
    fn write_record(records: Ref, index: u32, into: *mut Record);
}

/// The page's JavaScript. A string that spells a word always has that word's handle.
struct Page;

impl Host for Page {
    fn kind(&self, value: Ref) -> Ref {
        kind(value)
    }
    fn word(&self, value: Ref) -> Ref {
        if value.0 as usize <= word::ALL.len() { value } else { Ref::NONE }
    }
    fn number(&self, value: Ref) -> f64 {
        number(value)
    }
    fn size(&self, value: Ref) -> u32 {
        size(value)
    }
    fn item(&self, array: Ref, index: u32) -> Ref {
        item(array, index)
    }
    fn keys(&self, object: Ref) -> Ref {
        keys(object)
    }
    fn get(&self, object: Ref, key: Ref) -> Ref {
        get(object, key)
    }
    fn record(&self, records: Ref, index: u32) -> Record {
        let mut record = MaybeUninit::uninit();
        // SAFETY: the shell writes every field, and any bits are valid for each.
        unsafe {
            write_record(records, index, record.as_mut_ptr());
            record.assume_init()
        }
    }
    fn same(&self, left: Ref, right: Ref) -> bool {
        same(left, right) != 0
    }
    fn matches(&self, pattern: Ref, text: Ref) -> Verdict {
        matches(pattern, text)
    }
    fn has_format(&self, format: Ref, text: Ref) -> Verdict {
        has_format(format, text)
    }
    fn dialect(&self, address: Ref) -> Dialect {
        dialect(address)
    }
    fn resolve(&self, schema: Ref) -> Ref {
        resolve(schema)
    }
    fn parse_member(&self, object: Ref, key: Ref) -> Ref {
        parse_member(object, key)
    }
    fn blame(&self, keyword: Ref) {
        blame(keyword);
    }
    fn blame_within(&self, key: Ref, index: u32) {
        blame_within(key, index);
    }
    fn write_text(&self, text: Ref, into: &mut [u8]) -> usize {
        // SAFETY: the shell writes at most `room` bytes.
        unsafe { write_text(text, into.as_mut_ptr(), into.len()) }
    }
}

/// Holds the shell's largest request, 200,000 bytes, with room to spare.
const REQUEST_BYTES: usize = 250 * 1024;
static mut REQUEST: [u8; REQUEST_BYTES] = [0; REQUEST_BYTES];

#[unsafe(no_mangle)]
extern "C" fn validate(schema: Ref, input: Ref) -> u32 {
    schema::validate(&Page, schema, input) as u32
}

#[unsafe(no_mangle)]
extern "C" fn decide(facts: u32, elapsed_ms: f64, deadline_ms: f64) -> u32 {
    outcome::decide(facts, elapsed_ms, deadline_ms) as u32
}

#[unsafe(no_mangle)]
extern "C" fn encode(resource: Ref, records: Ref, limit: usize) -> u32 {
    // SAFETY: the module has one thread, and no import calls back into it.
    let buffer = unsafe { core::slice::from_raw_parts_mut((&raw mut REQUEST).cast(), REQUEST_BYTES) };
    let encoded = otlp::encode(&Page, resource, records, limit, buffer);
    // SAFETY: the shell only copies out of the module's memory.
    unsafe { take_request(buffer.as_ptr(), encoded.bytes) };
    encoded.records
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    core::arch::wasm32::unreachable()
}
