//! Source maps, kept in ClickHouse so that every collector has them.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bounded::rows;
use crate::store::{Error, Store};

/// An uploaded map, without its content.
#[derive(Debug, Deserialize, Serialize, JsonSchema)]
pub struct SourceMapFile {
    /// The path of the built script that it describes.
    pub file: String,
    #[serde(alias = "size")]
    bytes: u64,
    #[serde(alias = "time")]
    #[schemars(with = "String")]
    uploaded: Timestamp,
    /// The name of the token that uploaded it; null on a collector with no tokens.
    uploaded_by: Option<String>,
}

#[derive(clickhouse::Row, Serialize)]
struct Upload<'a> {
    app: &'a str,
    release: &'a str,
    file: &'a str,
    content: &'a str,
    bytes: u64,
    uploaded: i64,
    token: &'a str,
}

impl Store {
    /// Stores a map, in place of any earlier one for the same file of the same release.
    pub async fn put_source_map(
        &self,
        app: &str,
        release: &str,
        file: &str,
        content: &str,
        token: Option<&str>,
    ) -> Result<(), Error> {
        let bytes = content.len() as u64;
        let uploaded = Timestamp::now().as_microsecond();
        let mut insert = self.writer().insert::<Upload<'_>>("source_maps").await?;
        insert
            .write(&Upload { app, release, file, content, bytes, uploaded, token: token.unwrap_or_default() })
            .await?;
        insert.end().await
    }

    /// The maps of one release.
    pub async fn source_maps(&self, app: &str, release: &str) -> Result<Vec<SourceMapFile>, Error> {
        rows(self.query(include_str!("sql/source_maps.sql")).param("app", app).param("release", release)).await
    }

    /// The app's ten releases whose maps were uploaded last.
    pub async fn mapped_releases(&self, app: &str) -> Result<Vec<String>, Error> {
        self.query(include_str!("sql/mapped_releases.sql")).param("app", app).fetch_all().await
    }

    /// The content of one map.
    pub async fn source_map(&self, app: &str, release: &str, file: &str) -> Result<Option<String>, Error> {
        self.query(include_str!("sql/source_map.sql"))
            .param("app", app)
            .param("release", release)
            .param("file", file)
            .fetch_optional()
            .await
    }
}
