//! Turns the text of a JavaScript stack into frames in the original sources.
//!
//! A frame's URL only selects among the maps that were uploaded for the release. It is never
//! fetched, and never used as a path on disk.

mod functions;
mod parse;

use std::collections::HashMap;

use percent_encoding::percent_decode_str;
use schemars::JsonSchema;
use serde::Serialize;
use sourcemap::{SourceMap, Token};

use self::functions::Source;
use super::error::ApiError;
use super::source_maps;
use crate::store::Store;

/// How many stacks of one answer get frames.
const MOST_STACKS: usize = 10;
const MOST_FRAMES: usize = 50;
const CONTEXT_LINES: u32 = 3;
const LONGEST_LINE: usize = 240;

#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct Frame {
    pub(super) function: String,
    pub(super) file: String,
    pub(super) line: u32,
    /// 0 if the browser gave none.
    pub(super) column: u32,
    pub(super) original: Option<Original>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct Original {
    /// The function around this place; null at the top of a file, or if the map has no `sourcesContent`.
    pub(super) function: Option<String>,
    pub(super) file: String,
    pub(super) line: u32,
    pub(super) column: u32,
    pub(super) context: Vec<SourceLine>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct SourceLine {
    pub(super) line: u32,
    pub(super) text: String,
}

/// A stack, and what maps make of it.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub(super) struct Resolved {
    pub(super) frames: Vec<Frame>,
    /// If there are frames and their release has no maps: the app's latest ten releases that do.
    mapped_releases: Vec<String>,
}

/// Loads each map at most once for one request.
pub(super) struct Resolver<'a> {
    store: &'a Store,
    maps: HashMap<[String; 3], Option<Map>>,
    stacks_left: usize,
}

/// A map, with those of its sources that have been parsed.
struct Map {
    mappings: SourceMap,
    sources: HashMap<u32, Option<Source>>,
}

impl<'a> Resolver<'a> {
    pub(super) fn new(store: &'a Store) -> Self {
        Self { store, maps: HashMap::new(), stacks_left: MOST_STACKS }
    }

    pub(super) async fn resolve(&mut self, app: &str, release: &str, stack: &str) -> Result<Resolved, ApiError> {
        let frames = parse::places(stack).take(MOST_FRAMES).map(|parse::Place { function, file, line, column }| {
            Frame { function: function.to_owned(), file: file.to_owned(), line, column, original: None }
        });
        let mut frames: Vec<Frame> = frames.collect();
        if frames.is_empty() || self.stacks_left == 0 {
            return Ok(Resolved::default());
        }
        self.stacks_left -= 1;
        let uploaded = self.store.source_maps(app, release).await?;
        if uploaded.is_empty() {
            return Ok(Resolved { frames, mapped_releases: self.store.mapped_releases(app).await? });
        }
        let files: Vec<_> = uploaded.iter().map(|map| map.file.as_str()).collect();
        for frame in &mut frames {
            let Some(file) = best_match(&frame.file, &files) else {
                continue;
            };
            let key = [app, release, file].map(str::to_owned);
            let (known, content) = match self.maps.remove(&key) {
                Some(known) => (known, None),
                None => (None, self.store.source_map(app, release, file).await?),
            };
            let (line, column) = (frame.line, frame.column);
            let (map, original) = tokio::task::spawn_blocking(move || {
                let decode = || Some(Map { mappings: source_maps::decode(&content?).ok()?, sources: HashMap::new() });
                let mut map = known.or_else(decode);
                let original = map.as_mut().and_then(|map| map.locate(line, column));
                (map, original)
            })
            .await?;
            frame.original = original;
            self.maps.insert(key, map);
        }
        Ok(Resolved { frames, mapped_releases: Vec::new() })
    }
}

/// The file whose path shares the longest ending with the URL's, unless two share as much.
fn best_match<'a>(url: &str, files: &[&'a str]) -> Option<&'a str> {
    let path = percent_decode_str(url.split(['?', '#']).next()?).decode_utf8_lossy();
    let rank = |file: &str| {
        let shared = file.rsplit('/').zip(path.rsplit('/')).take_while(|(ours, theirs)| ours == theirs).count();
        (shared, shared == file.split('/').count())
    };
    let best = files.iter().map(|file| rank(file)).max().filter(|(shared, _)| *shared > 0)?;
    let mut winners = files.iter().filter(|file| rank(file) == best);
    winners.next().copied().filter(|_| winners.next().is_none())
}

impl Map {
    fn locate(&mut self, line: u32, column: u32) -> Option<Original> {
        // Stacks count from 1, maps from 0.
        let line = line.checked_sub(1)?;
        let token = match column.checked_sub(1) {
            Some(column) => self.mappings.lookup_token(line, column).filter(|token| token.get_dst_line() == line)?,
            None => {
                // A line alone will do if all of it comes from one line.
                let mut tokens = self.mappings.tokens().filter(|token| token.get_dst_line() == line);
                let first = tokens.next()?;
                let origin = |token: &Token| (token.get_src_id(), token.get_src_line());
                tokens.all(|token| origin(&token) == origin(&first)).then_some(first)?
            }
        };
        let (file, at) = (token.get_source()?, token.get_src_line());
        let source_line = |index: u32| {
            let text = token.get_source_view()?.get_line(index)?;
            Some(SourceLine { line: index + 1, text: text.chars().take(LONGEST_LINE).collect() })
        };
        let parse = || Source::parse(file, token.get_source_view()?.source());
        let source = self.sources.entry(token.get_src_id()).or_insert_with(parse);
        Some(Original {
            function: source.as_ref().and_then(|source| source.function_at(at, token.get_src_col())),
            file: file.to_owned(),
            line: at.saturating_add(1),
            column: token.get_src_col().saturating_add(1),
            context: (at.saturating_sub(CONTEXT_LINES)..=at.saturating_add(CONTEXT_LINES))
                .filter_map(source_line)
                .collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_selects_the_file_with_the_longest_shared_ending_or_none() {
        let files = ["index.js", "admin/index.js", "a/page.js", "b/page.js", "my app.js"];
        for (url, expected) in [
            ("https://cdn.example/v2/index.js?x=1#y", Some("index.js")),
            ("https://cdn.example/admin/index.js", Some("admin/index.js")),
            ("https://cdn.example/b/page.js", Some("b/page.js")),
            ("https://cdn.example/my%20app.js", Some("my app.js")),
            ("https://cdn.example/c/page.js", None),
            ("https://cdn.example/reindex.js", None),
        ] {
            assert_eq!(best_match(url, &files), expected, "{url}");
        }
    }
}
