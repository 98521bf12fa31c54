//! Turns the text of a JavaScript stack into frames in the original sources.
//!
//! A frame's URL only selects among the maps that were uploaded for the release. It is never
//! fetched, and never used as a path on disk.

use std::collections::HashMap;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;
use schemars::JsonSchema;
use serde::Serialize;
use sourcemap::SourceMap;

use super::error::ApiError;
use super::source_maps;
use crate::store::Store;

const MOST_FRAMES: usize = 50;
const CONTEXT_LINES: u32 = 3;
const LONGEST_LINE: usize = 240;

/// V8's `at name (url:1:2)` and `at url:1:2`, and the `name@url:1:2` of Firefox and Safari.
static FRAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\s*(?:at (?:async )?(?:(?<v8>.+?) \()?|(?<other>[^@\s]*|\w+ code)@)(?<file>.+?):(?<line>\d+):(?<column>\d+)\)?\s*$")
        .expect("the pattern is valid")
});

#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct Frame {
    function: String,
    file: String,
    line: u32,
    column: u32,
    original: Option<Original>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Original {
    function: Option<String>,
    file: String,
    line: u32,
    column: u32,
    context: Vec<SourceLine>,
    /// The name at this place: that of the function being called, in all but the top frame.
    #[serde(skip)]
    callee: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct SourceLine {
    line: u32,
    text: String,
}

/// Loads each map at most once for one request.
pub(super) struct Resolver<'a> {
    store: &'a Store,
    maps: HashMap<[String; 3], Option<SourceMap>>,
}

impl<'a> Resolver<'a> {
    pub(super) fn new(store: &'a Store) -> Self {
        Self { store, maps: HashMap::new() }
    }

    pub(super) async fn frames(&mut self, app: &str, release: &str, stack: &str) -> Result<Vec<Frame>, ApiError> {
        let mut frames = parse(stack);
        let uploaded = self.store.source_maps(app, release).await?;
        let files: Vec<_> = uploaded.iter().map(|map| map.file.as_str()).collect();
        for frame in &mut frames {
            let Some(file) = best_match(&frame.file, &files) else {
                continue;
            };
            let key = [app, release, file].map(str::to_owned);
            if !self.maps.contains_key(&key) {
                let content = self.store.source_map(app, release, file).await?;
                let map = tokio::task::spawn_blocking(move || source_maps::decode(&content?).ok()).await?;
                self.maps.insert(key.clone(), map);
            }
            frame.original = self.maps[&key].as_ref().and_then(|map| locate(map, frame));
        }
        // A map names no functions, but each frame's caller stands on the name that it called.
        for index in 1..frames.len() {
            let name = frames[index].original.as_ref().and_then(|caller| caller.callee.clone());
            if let Some(original) = &mut frames[index - 1].original {
                original.function = name;
            }
        }
        Ok(frames)
    }
}

fn parse(stack: &str) -> Vec<Frame> {
    let frame = |line| {
        let parts = FRAME.captures(line)?;
        Some(Frame {
            function: parts.name("v8").or(parts.name("other")).map_or("", |name| name.as_str()).to_owned(),
            file: parts["file"].to_owned(),
            line: parts["line"].parse().ok()?,
            column: parts["column"].parse().ok()?,
            original: None,
        })
    };
    stack.lines().filter_map(frame).take(MOST_FRAMES).collect()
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

fn locate(map: &SourceMap, frame: &Frame) -> Option<Original> {
    // Stacks count from 1, maps from 0.
    let line = frame.line.checked_sub(1)?;
    let token = map.lookup_token(line, frame.column.saturating_sub(1)).filter(|token| token.get_dst_line() == line)?;
    let at = token.get_src_line();
    let source_line = |index: u32| {
        let text = token.get_source_view()?.get_line(index)?;
        Some(SourceLine { line: index + 1, text: text.chars().take(LONGEST_LINE).collect() })
    };
    Some(Original {
        function: None,
        file: token.get_source()?.to_owned(),
        line: at.saturating_add(1),
        column: token.get_src_col().saturating_add(1),
        context: (at.saturating_sub(CONTEXT_LINES)..=at.saturating_add(CONTEXT_LINES))
            .filter_map(source_line)
            .collect(),
        callee: token.get_name().map(str::to_owned),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_are_read_in_the_form_of_each_browser() {
        let stack = "TypeError: mail a@b.example failed at 10:20:30\n    at Object.run [as go] (https://a.example:8443/x.js?v=2:1:20)\n    \
            at async https://a.example/@scope/y.js:3:4\n    at Array.map (<anonymous>)\nsave@https://a.example/z.js:5:6\r\n@https://a.example/z.js:7:8";
        let frames: Vec<_> = parse(stack)
            .iter()
            .map(|frame| format!("{}|{}|{}|{}", frame.function, frame.file, frame.line, frame.column))
            .collect();
        assert_eq!(
            frames,
            [
                "Object.run [as go]|https://a.example:8443/x.js?v=2|1|20",
                "|https://a.example/@scope/y.js|3|4",
                "save|https://a.example/z.js|5|6",
                "|https://a.example/z.js|7|8",
            ]
        );
    }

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
