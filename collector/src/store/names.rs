//! The names that the rollups have in their keys.

use super::rows::Column;
use super::{Error, Store};

/// A name that an app uses.
pub struct NameInUse {
    /// The app.
    pub app: String,
    /// The column that it is a value of. A descriptor's fingerprint is among the other attributes.
    pub column: Column,
    /// The value as text.
    pub name: String,
}

impl Store {
    /// Up to `most` names for each app and column, the best established first.
    pub async fn names_in_use(&self, most: usize) -> Result<Vec<NameInUse>, Error> {
        let query = self.client.query_raw(include_str!("sql/names_in_use.sql")).param("most", most);
        let names = query.fetch_all::<(String, String, String)>().await?.into_iter();
        Ok(names.filter_map(|(app, kind, name)| Some(NameInUse { app, column: kind.parse().ok()?, name })).collect())
    }
}
