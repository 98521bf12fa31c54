//! How the core reads values that live outside it.

/// A handle to a JSON value that the [`Host`] holds. Small handles are [words](crate::word).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Ref(pub u32);

impl Ref {
    /// No value: a missing member, an unknown word, something that JSON cannot hold.
    pub const NONE: Ref = Ref(0);

    pub(crate) fn exists(self) -> bool {
        self != Ref::NONE
    }
}

/// Three-valued logic, so that what cannot be judged never turns into a guess.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)] // A byte would have to be masked after every call in wasm.
pub enum Verdict {
    /// Certainly not.
    No,
    /// It cannot be told.
    Unsure,
    /// Certainly.
    Yes,
}

impl Verdict {
    pub(crate) fn or(self, other: Verdict) -> Verdict {
        if self as u32 > other as u32 { self } else { other }
    }

    pub(crate) fn negated(self) -> Verdict {
        match self {
            Verdict::No => Verdict::Yes,
            Verdict::Unsure => Verdict::Unsure,
            Verdict::Yes => Verdict::No,
        }
    }
}

impl From<bool> for Verdict {
    fn from(holds: bool) -> Verdict {
        if holds { Verdict::Yes } else { Verdict::No }
    }
}

/// The JSON Schema draft that a `$schema` address names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Dialect {
    /// Another draft, or a custom vocabulary.
    Unknown,
    /// Draft-07.
    Draft7,
    /// 2020-12, which is also what a schema without `$schema` is read as.
    Draft2020,
}

/// What a span is made from.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Record {
    /// The start and the end, in milliseconds since the epoch.
    pub times: [f64; 2],
    /// A string.
    pub name: Ref,
    /// An object.
    pub attributes: Ref,
    /// The `error.type` attribute, or `NONE`.
    pub error_type: Ref,
    /// An array of `[milliseconds since the start, name, attributes]`, or `NONE`.
    pub events: Ref,
    /// Four words of the trace id, two of the span id and two of its parent's, most significant first.
    /// With no parent, the last two are 0.
    pub ids: [u32; 8],
}

/// The owner of the values: JavaScript in a page, `serde_json` in tests.
///
/// It also lends what a browser has built in and wasm would pay for in bytes: regular expressions,
/// URL resolution, JSON parsing and UTF-8.
pub trait Host {
    /// The word for the value's JSON type (never `integer`), or `NONE`.
    fn kind(&self, value: Ref) -> Ref;
    /// The word that a string spells, or `NONE`.
    fn word(&self, value: Ref) -> Ref;
    /// A number's value; 0 or 1 for a boolean.
    fn number(&self, value: Ref) -> f64;
    /// An array's length, or a string's in code points.
    fn size(&self, value: Ref) -> u32;
    /// An array's item, or `NONE`.
    fn item(&self, array: Ref, index: u32) -> Ref;
    /// An array of an object's keys.
    fn keys(&self, object: Ref) -> Ref;
    /// An object's own member; `NONE` if it has none, or is no object.
    fn get(&self, object: Ref, key: Ref) -> Ref;
    /// An item of an array of records.
    fn record(&self, records: Ref, index: u32) -> Record;
    /// Whether two values that are neither arrays nor objects are equal.
    fn same(&self, left: Ref, right: Ref) -> bool;
    /// Whether a regular expression matches somewhere in a string.
    fn matches(&self, pattern: Ref, text: Ref) -> Verdict;
    /// Whether a string is written in a format. `Yes` for a format that the host does not check.
    fn has_format(&self, format: Ref, text: Ref) -> Verdict;
    /// The draft that a `$schema` value names.
    fn dialect(&self, address: Ref) -> Dialect;
    /// What the `$ref` of this schema object points to, or `NONE` if it is not in the document.
    fn resolve(&self, schema: Ref) -> Ref;
    /// A copy of `object` with the JSON string under `key` parsed, or `NONE` if that string
    /// holds no array or object.
    fn parse_member(&self, object: Ref, key: Ref) -> Ref;
    /// Starts a new fault, at the value being checked. The last fault is the one to report.
    fn blame(&self, keyword: Ref);
    /// Puts a step in front of the fault's pointer: `key`, or `index` if `key` is `NONE`.
    fn blame_within(&self, key: Ref, index: u32);
    /// Writes as much of a string as fits, as UTF-8, and returns the number of bytes.
    fn write_text(&self, text: Ref, into: &mut [u8]) -> usize;
}
