//! Sets of tools, as mutes and overrides name them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::catalogue::Level;

/// A set of tools. A name that is left out matches any.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Scope {
    pub(super) app: Option<String>,
    pub(super) environment: Option<String>,
    pub(super) tool: Option<String>,
}

impl Scope {
    pub(super) fn names(&self) -> [Option<&str>; 3] {
        [self.app.as_deref(), self.environment.as_deref(), self.tool.as_deref()]
    }

    pub(super) fn contains(&self, other: &Self) -> bool {
        self.names().into_iter().zip(other.names()).all(|(ours, theirs)| ours.is_none() || ours == theirs)
    }

    fn intersection(&self, other: &Self) -> Option<Self> {
        let both = Self {
            app: self.app.clone().or_else(|| other.app.clone()),
            environment: self.environment.clone().or_else(|| other.environment.clone()),
            tool: self.tool.clone().or_else(|| other.tool.clone()),
        };
        other.contains(&both).then_some(both)
    }

    pub(super) fn reaches(&self, level: Level) -> bool {
        match level {
            Level::Tool => true,
            Level::App => self.tool.is_none(),
            Level::Collector => false,
        }
    }
}

/// Splits all tools into parts that do not overlap and that none of `scopes` cuts through. Each is a scope, less others.
///
/// Once the scopes are closed under intersection, each tool has exactly one narrowest scope.
pub(super) fn partition(scopes: impl Iterator<Item = Scope>) -> Vec<(Scope, Vec<Scope>)> {
    let mut closed = BTreeSet::from([Scope::default()]);
    for scope in scopes {
        let narrower: Vec<_> = closed.iter().filter_map(|known| known.intersection(&scope)).collect();
        closed.extend(narrower);
    }
    let part = |scope: &Scope| {
        let inside: Vec<_> = closed.iter().filter(|other| *other != scope && scope.contains(other)).collect();
        let widest = inside.iter().filter(|one| !inside.iter().any(|other| other != *one && other.contains(one)));
        (scope.clone(), widest.map(|scope| (*scope).clone()).collect())
    };
    closed.iter().map(part).collect()
}
