//! Bounds the values that reach the rollups' keys. Anyone with an app's public key can invent tools,
//! releases and errors without end; past a cap they are stored as `__overflow__`.
//!
//! - Each app has its own caps, and a name that is in use or in the config always keeps its place.
//! - A request that brings over a quarter of a cap in new names is a flood, and gets no place for any.
//! - Once half the places are taken, a name gets one only when a second request brings it. So names that
//!   are each sent once cannot take the place of a tool that is yet to be released.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::metrics::Known;
use crate::model::{OVERFLOW, OVERFLOW_GROUP};
use crate::pipeline::recent::Recent;
use crate::store::NameInUse;
use crate::store::rows::{Column, Row, Table};

/// The highest cap.
pub(super) const MOST: usize = 20_000;
const DESCRIPTOR: [&str; 2] = ["toolwatch.descriptor.fingerprint", "toolwatch.descriptor"];

/// How many values of a column an app may have. `OtherAttributes` stands for a descriptor's versions.
fn cap(column: Column) -> Option<usize> {
    Some(match column {
        Column::Environment => 500,
        Column::Language | Column::ValidationKeyword => 1000,
        Column::Tool | Column::Release | Column::ErrorType => 2000,
        Column::ValidationPointer | Column::OtherAttributes => 10_000,
        Column::ErrorGroup | Column::ErrorGroupV1 => MOST,
        _ => return None,
    })
}

/// The hash of an app's name, and a column.
type Scope = (u64, Column);

/// The names that have a place, as hashes.
pub(super) struct Names {
    known: BTreeMap<String, Known>,
    placed: HashMap<Scope, HashSet<u64>>,
    /// Names that were refused a place once.
    waiting: Recent,
    loaded: Option<Instant>,
    has_folded: bool,
}

impl Names {
    pub(super) fn new(known: BTreeMap<String, Known>) -> Self {
        Self { known, placed: HashMap::default(), waiting: Recent::default(), loaded: None, has_folded: false }
    }

    /// Whether to load the names in use again. That frees the places of those that went out of use, and
    /// brings in those that other collectors have placed.
    pub(super) fn is_stale(&self) -> bool {
        let life = Duration::from_secs(if self.has_folded { 300 } else { 6 * 3600 });
        self.loaded.is_none_or(|loaded| loaded.elapsed() > life)
    }

    /// Starts again from the config and these names, the best established first.
    pub(super) fn load(&mut self, in_use: &[NameInUse]) {
        (self.loaded, self.has_folded) = (Some(Instant::now()), false);
        self.placed.clear();
        for NameInUse { app, column, name } in in_use {
            let group =
                name.parse::<u64>().ok().filter(|_| matches!(column, Column::ErrorGroup | Column::ErrorGroupV1));
            let scope = (xxh3_64(app.as_bytes()), *column);
            let placed = self.placed.entry(scope).or_default();
            // The last quarter stays free for new names, even where a flood came before there were caps.
            if placed.len() < cap(*column).unwrap_or(0) * 3 / 4 {
                placed.insert(
                    group.map_or_else(|| hash(scope, name.as_bytes()), |group| hash(scope, &group.to_le_bytes())),
                );
            }
        }
        for (app, known) in &self.known {
            for (column, names) in [(Column::Tool, &known.tools), (Column::Environment, &known.environments)] {
                let scope = (xxh3_64(app.as_bytes()), column);
                self.placed.entry(scope).or_default().extend(names.iter().map(|name| hash(scope, name.as_bytes())));
            }
        }
    }

    /// Folds the names of one request's rows that get no place.
    pub(super) fn fold(&mut self, rows: &mut [Row]) {
        let mut new: HashMap<Scope, HashMap<u64, Vec<usize>>> = HashMap::default();
        for (index, row) in rows.iter().enumerate() {
            let app = xxh3_64(row.value(Column::App));
            for (column, value) in keys(row) {
                let (scope, name) = ((app, column), hash((app, column), value));
                if self.placed.get(&scope).is_none_or(|placed| !placed.contains(&name)) {
                    new.entry(scope).or_default().entry(name).or_default().push(index);
                }
            }
        }
        // Tools come first, since the errors of a folded tool must use up no places.
        let mut new = Vec::from_iter(new);
        new.sort_by_key(|((_, column), _)| *column != Column::Tool);
        for (scope @ (_, column), mut names) in new {
            let is_junk = |index: &usize| rows[*index].value(Column::Tool) == OVERFLOW.as_bytes();
            let junk: Vec<_> = names.extract_if(|_, rows| rows.iter().all(is_junk)).collect();
            let (cap, placed) = (cap(column).unwrap_or(0), self.placed.entry(scope).or_default());
            if names.len() <= cap / 4 {
                names.retain(|name, _| {
                    let has_place = placed.len() < cap / 2 || (placed.len() < cap && !self.waiting.insert(*name));
                    !(has_place && placed.insert(*name))
                });
            }
            for index in names.into_iter().chain(junk).flat_map(|(_, rows)| rows) {
                fold(&mut rows[index], column);
                self.has_folded = true;
            }
        }
    }
}

/// The values of a row that become part of a rollup's key.
fn keys<'r>(row: &'r Row) -> impl Iterator<Item = (Column, &'r [u8])> {
    let descriptor = || DESCRIPTOR.iter().filter_map(|key| row.attribute(key)).find(|value| !value.is_empty());
    let key = move |(column, value)| match (column, row.table) {
        (Column::OtherAttributes, Table::Spans) => Some((column, descriptor()?)),
        (Column::OtherAttributes, Table::Calls) => None,
        _ => cap(column).map(|_| (column, value)),
    };
    row.values().filter_map(key).filter(|(_, value)| value.iter().any(|byte| *byte != 0))
}

fn hash((app, column): Scope, value: &[u8]) -> u64 {
    let seed = app ^ column as u64;
    if column != Column::ValidationPointer {
        return xxh3_64_with_seed(value, seed);
    }
    // The rollup has a star for each index of an array.
    let parts = value.split(|byte| *byte == b'/');
    let is_index = |part: &[u8]| !part.is_empty() && part.iter().all(u8::is_ascii_digit);
    parts.fold(seed, |hash, part| xxh3_64_with_seed(if is_index(part) { b"*" } else { part }, hash))
}

fn fold(row: &mut Row, column: Column) {
    match column {
        Column::OtherAttributes => DESCRIPTOR.iter().for_each(|key| row.set_attribute(key, b"")),
        Column::ErrorGroup | Column::ErrorGroupV1 => row.set(column, &OVERFLOW_GROUP.to_le_bytes()),
        _ => row.set(column, OVERFLOW.as_bytes()),
    }
}
