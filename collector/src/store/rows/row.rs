//! A spooled row: reading it from a record, looking at its values, and changing one.

use std::borrow::Cow;
use std::ops::Range;

use prost::encoding::{decode_varint, encode_varint};

use super::columns::{Column, Layout, Table};

/// Set in the table's byte of an entry that says how many columns it has.
const HAS_WIDTH: u8 = 0x80;

/// One spooled row.
#[derive(Clone, Debug)]
pub struct Row<'a> {
    /// Where it goes.
    pub table: Table,
    /// How many of that table's columns it has.
    pub width: u8,
    /// See [`Record::device_second`](crate::model::Record::device_second).
    pub second: u32,
    /// See [`Record::identity`](crate::model::Record::identity).
    pub identity: u64,
    /// The row in RowBinary.
    pub bytes: Cow<'a, [u8]>,
}

/// The rows of a spool record, or `None` if it is not one that this release or an earlier one wrote.
pub fn decode(mut record: &[u8]) -> Option<Vec<Row<'_>>> {
    let mut rows = Vec::new();
    while let Some((kind, rest)) = record.split_first() {
        let table = *Table::ALL.get(usize::from(kind & !HAS_WIDTH))?;
        let (width, rest) = if kind & HAS_WIDTH == 0 { (&table.format_1_width(), rest) } else { rest.split_first()? };
        table.columns().nth(usize::from(*width).checked_sub(1)?)?;
        let (second, rest) = rest.split_first_chunk()?;
        let (identity, rest) = rest.split_first_chunk()?;
        let (length, rest) = rest.split_first_chunk()?;
        let (bytes, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        let (second, identity) = (u32::from_le_bytes(*second), u64::from_le_bytes(*identity));
        rows.push(Row { table, width: *width, second, identity, bytes: bytes.into() });
        record = rest;
    }
    Some(rows)
}

impl Row<'_> {
    /// Appends it to a spool record as an entry. `more` may go on with the row's bytes.
    pub(super) fn write_with(&self, out: &mut Vec<u8>, more: impl FnOnce(&mut Vec<u8>)) {
        out.extend([self.table as u8 | HAS_WIDTH, self.width]);
        out.extend(self.second.to_le_bytes());
        out.extend(self.identity.to_le_bytes());
        out.extend([0; 4]);
        let start = out.len();
        out.extend_from_slice(&self.bytes);
        more(out);
        let length = (out.len() - start) as u32;
        out[start - 4..start].copy_from_slice(&length.to_le_bytes());
    }

    /// Appends it to a spool record.
    pub fn write(&self, out: &mut Vec<u8>) {
        self.write_with(out, |_| {});
    }

    /// The columns that it has.
    pub fn columns(&self) -> impl Iterator<Item = Column> + use<> {
        self.table.columns().take(self.width.into())
    }

    /// Each column with its value: a text without its length, a number in little-endian.
    pub fn values(&self) -> impl Iterator<Item = (Column, &[u8])> {
        self.places().map(|(column, place)| (column, &self.bytes[place.content]))
    }

    /// One column's value, which is empty if the row lacks that column.
    pub fn value(&self, column: Column) -> &[u8] {
        self.values().find(|(name, _)| *name == column).map_or(&[], |(_, value)| value)
    }

    /// When its span began, in Unix seconds.
    pub fn start_second(&self) -> u32 {
        self.bytes.first_chunk().map_or(0, |time| (u64::from_le_bytes(*time) / 1_000_000_000) as u32)
    }

    /// The value of one of `other_attributes`.
    pub fn attribute(&self, key: &str) -> Option<&[u8]> {
        self.attribute_place(key).map(|place| &self.bytes[place.content])
    }

    /// Changes a column's value, if the row has that column.
    pub fn set(&mut self, column: Column, value: &[u8]) {
        let place = self.places().find(|(name, _)| *name == column);
        if let Some((_, place)) = place {
            self.replace(place, value);
        }
    }

    /// Changes the value of one of `other_attributes`, if the row has it.
    pub fn set_attribute(&mut self, key: &str, value: &[u8]) {
        if let Some(place) = self.attribute_place(key) {
            self.replace(place, value);
        }
    }

    fn replace(&mut self, place: Place, value: &[u8]) {
        let mut encoded = Vec::new();
        if place.start < place.content.start {
            encode_varint(value.len() as u64, &mut encoded);
        }
        encoded.extend(value);
        self.bytes.to_mut().splice(place.start..place.content.end, encoded);
    }

    fn places(&self) -> impl Iterator<Item = (Column, Place)> {
        let mut at = 0;
        self.columns().map_while(move |column| {
            let place = Place::at(&self.bytes, at, column.layout())?;
            at = place.content.end;
            Some((column, place))
        })
    }

    fn attribute_place(&self, key: &str) -> Option<Place> {
        let map = self.places().find(|(column, _)| *column == Column::OtherAttributes)?.1.content;
        let mut at = map.start;
        while at < map.end {
            let name = Place::at(&self.bytes, at, Layout::Text)?;
            let value = Place::at(&self.bytes, name.content.end, Layout::Text)?;
            at = value.content.end;
            // Of a repeated key, ClickHouse reads the first.
            if &self.bytes[name.content] == key.as_bytes() {
                return Some(value);
            }
        }
        None
    }
}

/// Where a value lies in a row. Its length or count, if it has one, is between `start` and `content`.
struct Place {
    start: usize,
    content: Range<usize>,
}

impl Place {
    fn at(bytes: &[u8], start: usize, layout: Layout) -> Option<Self> {
        let mut rest = bytes.get(start..)?;
        let count = if let Layout::Bytes(length) = layout { length } else { decode_varint(&mut rest).ok()? as usize };
        let from = bytes.len() - rest.len();
        let end = match layout {
            Layout::Map => (0..count.checked_mul(2)?)
                .try_fold(from, |at, _| Self::at(bytes, at, Layout::Text).map(|text| text.content.end))?,
            Layout::Bytes(_) | Layout::Text => from.checked_add(count).filter(|end| *end <= bytes.len())?,
        };
        Some(Self { start, content: from..end })
    }
}
