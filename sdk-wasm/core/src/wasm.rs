//! The wasm module's imports and exports. `src/core/bridge.ts` is the other side.

#![allow(unsafe_code, reason = "imports and unmangled exports are unsafe by definition")]

use core::mem::MaybeUninit;

use crate::host::{Dialect, Members, Record};
use crate::{Host, Ref, Verdict, otlp, outcome, schema, word};

// SAFETY: where an import returns an enum, the shell gives only the numbers of its variants.
#[link(wasm_import_module = "host")]
unsafe extern "C" {
    fn write_members(object: Ref, into: *mut Members);
    safe fn number(value: Ref) -> f64;
    safe fn size(value: Ref) -> u32;
    safe fn item(array: Ref, index: Ref) -> Ref;
    safe fn keys(object: Ref, _: Ref) -> Ref;
    safe fn get(object: Ref, key: Ref) -> Ref;
    safe fn same(left: Ref, right: Ref) -> u32;
    safe fn matches(pattern: Ref, text: Ref) -> Verdict;
    safe fn has_format(format: Ref, text: Ref) -> Verdict;
    safe fn dialect(address: Ref) -> Dialect;
    safe fn resolve(schema: Ref, _: Ref) -> Ref;
    safe fn parse_member(object: Ref, key: Ref) -> Ref;
    safe fn blame(keyword: Ref);
    safe fn blame_within(key: Ref, index: u32);
    fn write_text(text: Ref, into: *mut u8, room: usize) -> usize;
    fn take_request(from: *const u8, length: usize);
    fn write_record(records: Ref, index: u32, into: *mut Record);
}

/// Calls into JavaScript are most of the core's time, so it avoids them in two ways. A handle holds
/// its value's kind above its index, and above that its size or its number, where that is small.
/// And the first handles are given to words and to the parts of schemas, which never change, so what
/// was asked about them is remembered. A string that spells a word always has that word's index.
struct Page;

const KIND_SHIFT: u32 = 21;
const SMALL_SHIFT: u32 = 24;
const LASTING_HANDLES: u32 = 4096;

/// A hash table of questions, as two handles, and their answers. A free slot starts with `NONE`.
static mut ANSWERS: [[Ref; 4]; SLOTS as usize] = [[Ref::NONE; 4]; SLOTS as usize];
const SLOTS: u32 = 8192;
const PROBES: u32 = 8;

fn lasts(handle: Ref) -> bool {
    handle.0 % (1 << KIND_SHIFT) < LASTING_HANDLES
}

/// `ask(value, detail)`, or `NONE` if the value is not of this `kind`. The kind and the detail
/// together tell the questions apart.
#[inline(never)]
fn remembered(kind: Ref, ask: extern "C" fn(Ref, Ref) -> Ref, value: Ref, detail: Ref) -> Ref {
    if Page.kind(value) != kind {
        return Ref::NONE;
    }
    if lasts(value) && lasts(detail) {
        for probe in 0..PROBES {
            let index = value.0.wrapping_mul(61).wrapping_add(detail.0 + probe * 5) % SLOTS;
            // SAFETY: the module has one thread, and the shell lets no import start another validation.
            let slot = unsafe { &mut ANSWERS[index as usize] };
            if !slot[0].exists() {
                let answer = ask(value, detail);
                // Once the lasting handles are used up, a part of a schema gets one that is soon reused.
                if lasts(answer) {
                    [slot[0], slot[1], slot[2]] = [value, detail, answer];
                }
                return answer;
            }
            if slot[0] == value && slot[1] == detail {
                return slot[2];
            }
        }
    }
    ask(value, detail)
}

impl Host for Page {
    fn kind(&self, value: Ref) -> Ref {
        Ref(value.0 >> KIND_SHIFT & 7)
    }
    fn word(&self, value: Ref) -> Ref {
        let index = value.0 ^ word::STRING.0 << KIND_SHIFT;
        if index as usize <= word::ALL.len() { Ref(index) } else { Ref::NONE }
    }
    fn number(&self, value: Ref) -> f64 {
        match value.0 >> SMALL_SHIFT {
            0 => number(value),
            small => small.into(),
        }
    }
    fn size(&self, value: Ref) -> u32 {
        match value.0 >> SMALL_SHIFT {
            0 => size(value),
            length => length,
        }
    }
    fn item(&self, array: Ref, index: u32) -> Ref {
        remembered(word::ARRAY, item, array, Ref(index))
    }
    fn keys(&self, object: Ref) -> Ref {
        remembered(word::OBJECT, keys, object, Ref::NONE)
    }
    fn get(&self, object: Ref, key: Ref) -> Ref {
        remembered(word::OBJECT, get, object, key)
    }
    fn record(&self, records: Ref, index: u32) -> Record {
        let mut record = MaybeUninit::uninit();
        // SAFETY: the shell writes every field, and any bits are valid for each.
        unsafe {
            write_record(records, index, record.as_mut_ptr());
            record.assume_init()
        }
    }
    fn members(&self, object: Ref) -> Members {
        let mut members = MaybeUninit::uninit();
        // SAFETY: as for `record`.
        unsafe {
            write_members(object, members.as_mut_ptr());
            members.assume_init()
        }
    }
    fn same(&self, left: Ref, right: Ref) -> bool {
        left == right || same(left, right) != 0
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
        // No key has this handle: it is past the words, and lacks a string's kind.
        remembered(word::OBJECT, resolve, schema, Ref(LASTING_HANDLES - 1))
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
