//! Toolwatch's own form of a case.

use std::rc::Rc;

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::case::{Case, Reply};
use super::plan::{Expected, Plan};
use super::spoken::Spoken;
use crate::scenario::{Expectation, Matcher, Names, Step, checked_map};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct File {
    pub(super) cases: Vec<Own>,
}

pub(super) struct Own(pub(super) Case);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    name: Option<String>,
    #[serde(default)]
    before: Vec<Step>,
    say: Spoken,
    calls: Option<Vec<Part>>,
    #[serde(default)]
    after: Vec<Step>,
    #[serde(default)]
    reply: Reply,
}

impl Written {
    fn into_case(self) -> Result<Own, String> {
        let Self { name, before, say, calls, after, reply } = self;
        if calls.is_none() && after.is_empty() && reply.is_unconstrained() {
            return Err("the case expects nothing: give it `calls`, `after` or `reply`".into());
        }
        if let Some(tag) = say.languages().into_iter().find(|tag| reply.contains.in_language(tag).is_none()) {
            return Err(format!("`say` has the language {tag}, and `reply.contains` does not"));
        }
        let calls = calls.map(|parts| Plan::Ordered(plans(parts)));

        let mut names = Names::used_in(before.iter().chain(&after));
        names.follow(&before).map_err(|problem| format!("before, {problem}"))?;
        say.all().chain(reply.contains.all()).chain(reply.excludes.all()).try_for_each(|text| names.require(text))?;
        for expected in calls.iter().flat_map(Plan::calls) {
            names.require(
                &expected.input.iter().map(Matcher::to_string).chain([expected.expect.text()]).collect::<String>(),
            )?;
        }
        names.follow(&after).map_err(|problem| format!("after, {problem}"))?;

        let name = name.or_else(|| say.all().next().cloned()).unwrap_or_default();
        Ok(Own(Case { name, before, history: Vec::new(), say, calls, after, reply }))
    }
}

impl<'de> Deserialize<'de> for Own {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        checked_map(deserializer, "a case, with `name`, `say` and `calls`", Written::into_case)
    }
}

/// An entry of `calls`.
struct Part(Plan);

fn plans(parts: Vec<Part>) -> Vec<Plan> {
    parts.into_iter().map(|part| part.0).collect()
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenPart {
    tool: Option<String>,
    input: Option<Matcher>,
    expect: Option<Expectation>,
    mock: Option<Value>,
    optional: Option<bool>,
    ordered: Option<Vec<Part>>,
    unordered: Option<Vec<Part>>,
}

impl WrittenPart {
    fn into_part(self) -> Result<Part, String> {
        let Self { tool, input, expect, mock, optional, ordered, unordered } = self;
        let bare = input.is_none() && expect.is_none() && mock.is_none() && optional.is_none();
        Ok(Part(match (tool, ordered, unordered) {
            _ if input.as_ref().is_some_and(|input| !input.is_object()) => {
                return Err("`input` takes the parameters by name, as in `{ city: Oslo }`".into());
            }
            (Some(tool), None, None) => Plan::Call(Rc::new(Expected {
                tool,
                input,
                expect: expect.unwrap_or_default(),
                never_runs: mock.is_some(),
                mock,
                optional: optional.unwrap_or_default(),
            })),
            (None, Some(parts), None) if bare => Plan::Ordered(plans(parts)),
            (None, None, Some(parts)) if bare => Plan::Unordered(plans(parts)),
            _ => {
                return Err("an expected call needs exactly one of `tool`, `ordered` and `unordered`, and its other keys belong to `tool`".into());
            }
        }))
    }
}

impl<'de> Deserialize<'de> for Part {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        checked_map(deserializer, "an expected call, such as `tool: search`", WrittenPart::into_part)
    }
}
