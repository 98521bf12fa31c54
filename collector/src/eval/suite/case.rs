//! One thing that a user says, and what should come of it.

use serde::Deserialize;

use super::plan::Plan;
use super::spoken::Spoken;
use crate::eval::conversation::Message;
use crate::scenario::{Saved, Step};

pub(in crate::eval) struct Case {
    pub(in crate::eval) name: String,
    pub(in crate::eval) before: Vec<Step>,
    /// What is taken to have been said already.
    pub(in crate::eval) history: Vec<Message>,
    /// The user's turns. With none, the model goes on from `history`.
    pub(in crate::eval) say: Spoken,
    /// `None` where the case does not care which calls are made.
    pub(in crate::eval) calls: Option<Plan>,
    pub(in crate::eval) after: Vec<Step>,
    pub(in crate::eval) reply: Reply,
}

/// What the model's last words must be like.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "`contains`, `excludes` or `max_words`")]
pub(in crate::eval) struct Reply {
    #[serde(default)]
    pub(super) contains: Spoken,
    #[serde(default)]
    pub(super) excludes: Spoken,
    max_words: Option<usize>,
}

impl Reply {
    pub(in crate::eval) fn is_unconstrained(&self) -> bool {
        self.contains.all().chain(self.excludes.all()).next().is_none() && self.max_words.is_none()
    }

    /// Whether what a reply must contain is known in this language, if it must contain anything.
    pub(in crate::eval) fn speaks(&self, language: &str) -> bool {
        self.contains.all().next().is_none() || self.contains.in_language(language).is_some()
    }

    /// What is wrong with `text`. Case does not count, since a word may begin a sentence.
    pub(in crate::eval) fn fault(&self, text: &str, language: &str, saved: &Saved) -> Option<String> {
        let lower = text.to_lowercase();
        let find = |parts: &Spoken, present: bool| {
            let mut parts = parts.in_language(language)?.iter().map(|part| saved.fill_text(part));
            parts.find(|part| lower.contains(&part.to_lowercase()) == present)
        };
        let words = text.split_whitespace().count();
        if let Some(part) = find(&self.contains, false) {
            Some(format!("the reply does not contain {part:?}"))
        } else if let Some(part) = find(&self.excludes, true) {
            Some(format!("the reply contains {part:?}"))
        } else {
            let most = self.max_words.filter(|most| words > *most)?;
            Some(format!("the reply has {words} words, where at most {most} are expected"))
        }
    }
}
