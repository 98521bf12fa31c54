//! A file of cases: Toolwatch's own, or a suite of Google's `webmcp-evals`.

mod case;
mod google;
mod own;
mod plan;
mod spoken;

use std::collections::HashSet;
use std::fmt;
use std::path::Path;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

pub(super) use self::case::Case;
pub(super) use self::plan::{Expected, Progress};
use crate::scenario;

/// Cases, each with a name of its own.
pub(crate) struct Suite {
    pub(super) cases: Vec<Case>,
}

impl Suite {
    /// Reads the text of the file at `path`. An error names the line.
    pub(crate) fn parse(text: &str, path: &Path) -> anyhow::Result<Self> {
        let mut suite: Self = scenario::parse(text, path)?;
        anyhow::ensure!(!suite.cases.is_empty(), "there are no cases");
        // Reports and baselines tell cases apart by name.
        let mut names = HashSet::new();
        for (index, case) in suite.cases.iter_mut().enumerate() {
            while !names.insert(case.name.clone()) {
                case.name = format!("{} (case {})", case.name, index + 1);
            }
        }
        Ok(suite)
    }
}

impl<'de> Deserialize<'de> for Suite {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either;
        impl<'de> Visitor<'de> for Either {
            type Value = Vec<Case>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("`cases:` and a list of cases, or a suite of webmcp-evals")
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Vec<Case>, A::Error> {
                Ok(own::File::deserialize(MapAccessDeserializer::new(map))?
                    .cases
                    .into_iter()
                    .map(|case| case.0)
                    .collect())
            }

            fn visit_seq<A: SeqAccess<'de>>(self, seq: A) -> Result<Vec<Case>, A::Error> {
                let cases = Vec::<google::Eval>::deserialize(SeqAccessDeserializer::new(seq))?;
                Ok(cases.into_iter().map(|case| case.0).collect())
            }
        }
        deserializer.deserialize_any(Either).map(|cases| Self { cases })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistake_is_named_with_its_line() {
        let own = |case: &str| format!("cases:\n  - {{ name: fine, say: Hi, calls: [] }}\n  - name: a\n{case}");
        let google =
            |rest: &str| format!("[\n{{\"messages\": [{{\"role\": \"user\", \"content\": \"Hi\"}}],\n{rest}}}]");
        for (name, text, said, line) in [
            ("a.yaml", own("    sai: Hi"), "`sai`", 4),
            ("a.yaml", own("    calls: []"), "`say`", 3),
            ("a.yaml", own("    say: Hi"), "expects nothing", 3),
            ("a.yaml", own("    say: ''\n    calls: []"), "empty", 4),
            ("a.yaml", own("    say:\n      german: Hallo\n    calls: []"), "language tag", 5),
            ("a.yaml", own("    say: Hi\n    calls:\n      - tool: b\n        input: { n: { $gtt: 1 } }"), "`$gtt`", 7),
            ("a.yaml", own("    say: Hi\n    calls:\n      - tool: b\n        input: 3"), "`input`", 6),
            ("a.yaml", own("    say: Hi\n    calls:\n      - { tool: b, unordered: [] }"), "exactly one", 6),
            ("a.yaml", own("    say: Hi\n    reply: { max_word: 3 }"), "`max_word`", 5),
            ("a.yaml", own("    say: Hi\n    after:\n      - cal: b"), "`cal`", 6),
            (
                "a.yaml",
                own("    before: [{ call: b, save: { id: id } }]\n    say: Open ${di}\n    calls: []"),
                "${di}",
                3,
            ),
            ("a.yaml", "- name: a\n  say: Hi".into(), "`cases:`", 1),
            ("a.json", google(r#""expectedCalls": null"#), "`expectedCall`", 3),
            ("a.json", google(r#""expectedCall": [{"functionName": "a", "argument": {}}]"#), "`argument`", 3),
        ] {
            let error = Suite::parse(&text, name.as_ref()).err().unwrap().to_string();
            // YAML's parser leaves out the place where that is the file's very start.
            assert!(error.contains(said) && (line == 1 || error.contains(&format!("line {line} "))), "{text}\n{error}");
        }
    }
}
