//! The calls that a case expects, and how far a model has come through them.
//!
//! Several expectations may fit one call, so `Progress` keeps every reading of the calls so far,
//! each as the part of the plan that it leaves. The calls of one group are never interleaved with others.

use std::rc::Rc;

use serde_json::Value;

use crate::scenario::{Expectation, Matcher};

/// Calls that each meet several unordered expectations can be read in exponentially many ways. The first few are kept.
const MOST_READINGS: usize = 256;

/// One expected call.
#[derive(Debug, Default, PartialEq)]
pub(in crate::eval) struct Expected {
    pub(in crate::eval) tool: String,
    pub(in crate::eval) input: Option<Matcher>,
    pub(in crate::eval) expect: Expectation,
    /// The answer that stands in for the tool's.
    pub(in crate::eval) mock: Option<Value>,
    /// Whether `mock` also stands in where there is a page.
    pub(in crate::eval) never_runs: bool,
    pub(super) optional: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub(in crate::eval) enum Plan {
    Call(Rc<Expected>),
    Ordered(Vec<Plan>),
    Unordered(Vec<Plan>),
}

impl Plan {
    pub(in crate::eval) fn calls(&self) -> Vec<&Expected> {
        match self {
            Self::Call(expected) => vec![expected],
            Self::Ordered(parts) | Self::Unordered(parts) => parts.iter().flat_map(Self::calls).collect(),
        }
    }

    fn may_be_empty(&self) -> bool {
        self.calls().iter().all(|expected| expected.optional)
    }

    /// Each call that may come first, with the plan that it leaves.
    fn openings(&self) -> Vec<(Rc<Expected>, Self)> {
        let (parts, ordered) = match self {
            Self::Call(expected) => return vec![(expected.clone(), Self::Ordered(Vec::new()))],
            Self::Ordered(parts) => (parts, true),
            Self::Unordered(parts) => (parts, false),
        };
        let mut openings = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            let later = &parts[index + 1..];
            let others =
                if ordered { Self::Ordered(later.into()) } else { Self::Unordered([&parts[..index], later].concat()) };
            openings.extend(part.openings().into_iter().map(|(first, rest)| (first, rest.then(others.clone()))));
            if ordered && !part.may_be_empty() {
                break;
            }
        }
        openings
    }

    /// Leaves no empty groups behind, so that equal plans compare equal.
    fn then(self, next: Self) -> Self {
        match (self.calls().is_empty(), next.calls().is_empty()) {
            (true, _) => next,
            (_, true) => self,
            _ => Self::Ordered(vec![self, next]),
        }
    }
}

/// What is left of a plan.
pub(in crate::eval) struct Progress(Vec<Plan>);

impl Progress {
    pub(in crate::eval) fn new(plan: &Plan) -> Self {
        Self(vec![plan.clone()])
    }

    pub(in crate::eval) fn is_complete(&self) -> bool {
        self.0.iter().any(Plan::may_be_empty)
    }

    /// The calls that may come next, the required ones first.
    pub(in crate::eval) fn next(&self) -> Vec<Rc<Expected>> {
        let mut next: Vec<_> = self.0.iter().flat_map(Plan::openings).map(|(first, _)| first).collect();
        next.sort_by_key(|expected| expected.optional);
        next
    }

    /// The tools of which one must still be called, each once. Empty where the plan is complete.
    pub(in crate::eval) fn awaited(&self) -> Vec<String> {
        let mut tools = Vec::new();
        for expected in self.next().iter().filter(|expected| !expected.optional && !self.is_complete()) {
            if !tools.contains(&expected.tool) {
                tools.push(expected.tool.clone());
            }
        }
        tools
    }

    /// Moves past a call that met these of the expectations from `next`.
    pub(in crate::eval) fn advance(&mut self, met: &[Rc<Expected>]) {
        let mut left = Vec::new();
        for (first, rest) in self.0.iter().flat_map(Plan::openings) {
            if met.contains(&first) && left.len() < MOST_READINGS && !left.contains(&rest) {
                left.push(rest);
            }
        }
        self.0 = left;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each letter that `tools` holds meets it. A trailing `?` makes it optional.
    fn call(tools: &str) -> Plan {
        Plan::Call(Rc::new(Expected { tool: tools.into(), optional: tools.ends_with('?'), ..Expected::default() }))
    }

    fn accepts(plan: &Plan, calls: &str) -> bool {
        let mut progress = Progress::new(plan);
        for letter in calls.chars() {
            let met: Vec<_> = progress.next().into_iter().filter(|expected| expected.tool.contains(letter)).collect();
            progress.advance(&met);
        }
        progress.is_complete()
    }

    #[test]
    fn order_options_and_groups_hold() {
        use Plan::{Ordered, Unordered};
        let pair = || Ordered(vec![call("a"), call("b")]);
        for (plan, taken, refused) in [
            (Ordered(vec![]), vec![""], vec!["a"]),
            (pair(), vec!["ab"], vec!["", "a", "ba", "abb"]),
            (Ordered(vec![call("a?"), call("a"), call("b?")]), vec!["a", "aa", "ab", "aab"], vec!["", "b", "aaa"]),
            (Unordered(vec![call("ab"), call("a")]), vec!["ab", "ba", "aa"], vec!["bb", "a"]),
            (Unordered(vec![pair(), call("c"), call("d?")]), vec!["abc", "cab", "cdab"], vec!["acb", "bac", "ab"]),
            (Ordered(vec![Unordered(vec![call("a"), call("b?")]), call("c")]), vec!["ac", "bac"], vec!["acb", "bc"]),
        ] {
            assert!(taken.iter().all(|calls| accepts(&plan, calls)), "{plan:?}");
            assert!(!refused.iter().any(|calls| accepts(&plan, calls)), "{plan:?}");
        }
    }

    #[test]
    fn many_equal_calls_in_any_order_are_one_reading() {
        assert!(accepts(&Plan::Unordered(vec![call("a"); 40]), &"a".repeat(40)));
    }
}
