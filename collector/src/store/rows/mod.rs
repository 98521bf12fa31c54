//! Records as rows, ready to insert. This is what the spool holds, so the drain converts nothing.
//!
//! A spool record is a run of entries: the table (u8), how many columns the row has (u8), the span's
//! device second (u32), its identity (u64), the row's length (u32) and the row, in RowBinary. Those
//! columns are the first of the table's list in `columns.rs`, which only ever grows at its end. So a
//! new column changes no format: a row from before it leaves it to ClickHouse's default.
//!
//! In spool format 1 an entry has no count of columns, and its table's byte lacks the high bit.

mod columns;
mod encode;
mod row;

pub use columns::{Column, Table};
pub use encode::{encode, resource};
pub use row::{Row, decode};
