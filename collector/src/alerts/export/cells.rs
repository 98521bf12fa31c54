//! Thresholds for PromQL, which cannot look one up: all tools are split into cells that each have one.

use std::collections::BTreeSet;

use crate::config::AlertSettings;
use crate::rules::{Rule, Scope, Threshold};

/// The tools in `scope` and in none of `except`, which all share one threshold.
pub(super) struct Cell {
    pub(super) scope: Scope,
    pub(super) except: Vec<Scope>,
    pub(super) threshold: Threshold,
}

/// The cells in which `rule` is on. Once the scopes are closed under intersection, each tool has one narrowest scope.
pub(super) fn cells(settings: &AlertSettings, rule: Rule) -> Vec<Cell> {
    let mut closed = BTreeSet::from([Scope::default()]);
    for scope in settings.scopes_that_tune(rule).filter(|scope| scope.reaches(rule.definition().kind.level())) {
        let narrower = Vec::from_iter(closed.iter().filter_map(|known| intersection(known, &scope)));
        closed.extend(narrower);
    }
    let cell = |scope: &Scope| {
        let inside = Vec::from_iter(closed.iter().filter(|other| *other != scope && scope.contains(other)));
        let widest = inside.iter().filter(|one| !inside.iter().any(|other| other != *one && other.contains(one)));
        let except = widest.map(|scope| (*scope).clone()).collect();
        Some(Cell { threshold: settings.threshold(rule, scope)?, scope: scope.clone(), except })
    };
    closed.iter().filter_map(cell).collect()
}

fn intersection(one: &Scope, other: &Scope) -> Option<Scope> {
    let both = Scope {
        app: one.app.clone().or_else(|| other.app.clone()),
        environment: one.environment.clone().or_else(|| other.environment.clone()),
        tool: one.tool.clone().or_else(|| other.tool.clone()),
    };
    other.contains(&both).then_some(both)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_tool_is_in_the_one_cell_that_has_its_threshold() {
        let settings = toml::from_str(
            r#"
            mute = [{ environment = "staging", app = "b" }]
            overrides = [
                { app = "a", rules.tool_down = { min_count = 3 } },
                { tool = "x", rules.tool_down = { ratio = 0.2, min_count = 4 } },
                { environment = "staging", rules.tool_down = { enabled = false } },
                { app = "a", environment = "staging", rules.tool_down = { enabled = true } },
            ]"#,
        )
        .unwrap();
        let cells = cells(&settings, Rule::ToolDown);
        for app in ["a", "b", "c"] {
            for (environment, tool) in [("staging", "x"), ("staging", "y"), ("", "x"), ("", "y")] {
                let subject =
                    Scope { app: Some(app.into()), environment: Some(environment.into()), tool: Some(tool.into()) };
                let holds =
                    |cell: &&Cell| cell.scope.contains(&subject) && !cell.except.iter().any(|s| s.contains(&subject));
                let found: Vec<_> = cells.iter().filter(holds).map(|cell| cell.threshold).collect();
                assert_eq!(found, Vec::from_iter(settings.threshold(Rule::ToolDown, &subject)), "{subject:?}");
            }
        }
    }
}
