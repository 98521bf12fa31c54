//! The wasm module's imports and exports. `src/core/bridge.ts` is the other side.
//!
//! Their names are single letters because they are downloaded twice, once on each side.

#![allow(unsafe_code, reason = "imports and unmangled exports are unsafe by definition")]

use crate::host::Dialect;
use crate::{Host, Ref, Verdict, otlp, outcome, schema};

#[link(wasm_import_module = "h")]
unsafe extern "C" {
    #[link_name = "a"]
    safe fn kind(value: Ref) -> Ref;
    #[link_name = "b"]
    safe fn word(value: Ref) -> Ref;
    #[link_name = "c"]
    safe fn number(value: Ref) -> f64;
    #[link_name = "d"]
    safe fn size(value: Ref) -> u32;
    #[link_name = "e"]
    safe fn item(array: Ref, index: u32) -> Ref;
    #[link_name = "f"]
    safe fn keys(object: Ref) -> Ref;
    #[link_name = "g"]
    safe fn get(object: Ref, key: Ref) -> Ref;
    #[link_name = "h"]
    safe fn same(left: Ref, right: Ref) -> u32;
    #[link_name = "i"]
    safe fn matches(pattern: Ref, text: Ref) -> u32;
    #[link_name = "j"]
    safe fn dialect(address: Ref) -> u32;
    #[link_name = "k"]
    safe fn resolve(schema: Ref) -> Ref;
    #[link_name = "l"]
    safe fn parse_member(object: Ref, key: Ref) -> Ref;
    #[link_name = "m"]
    safe fn blame(keyword: Ref);
    #[link_name = "n"]
    safe fn blame_within(key: Ref, index: u32);
    #[link_name = "o"]
    fn write_text(text: Ref, into: *mut u8, room: usize) -> usize;
    #[link_name = "p"]
    fn take_request(from: *const u8, length: usize);
}

struct Page;

impl Host for Page {
    fn kind(&self, value: Ref) -> Ref {
        kind(value)
    }
    fn word(&self, value: Ref) -> Ref {
        word(value)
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
    fn same(&self, left: Ref, right: Ref) -> bool {
        same(left, right) != 0
    }
    fn matches(&self, pattern: Ref, text: Ref) -> Verdict {
        match matches(pattern, text) {
            0 => Verdict::No,
            2 => Verdict::Yes,
            _ => Verdict::Unsure,
        }
    }
    fn dialect(&self, address: Ref) -> Dialect {
        match dialect(address) {
            1 => Dialect::Draft7,
            2 => Dialect::Draft2020,
            _ => Dialect::Unknown,
        }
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

/// Holds the largest record, a registration with a 64 KiB descriptor, with room to spare.
const REQUEST_BYTES: usize = 120 * 1024;
static mut REQUEST: [u8; REQUEST_BYTES] = [0; REQUEST_BYTES];

#[unsafe(export_name = "v")]
extern "C" fn validate(schema: Ref, input: Ref) -> u32 {
    schema::validate(&Page, schema, input) as u32
}

#[unsafe(export_name = "d")]
extern "C" fn decide(facts: u32, elapsed_ms: f64, deadline_ms: f64) -> u32 {
    outcome::decide(facts, elapsed_ms, deadline_ms) as u32
}

#[unsafe(export_name = "e")]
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
