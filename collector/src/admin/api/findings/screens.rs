//! Which tools were on offer together, replayed from the latest visits.

use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::Timestamp;

use crate::store::read::{Step, StepKind};

/// The tools that one visit had at one moment, just before any of them went.
#[derive(Clone, Debug)]
pub(super) struct Screen {
    pub(super) release: String,
    pub(super) time: Timestamp,
    /// By name, each with its descriptor's fingerprint and the path that registered it.
    pub(super) tools: BTreeMap<String, (String, String)>,
}

impl Screen {
    pub(super) fn has(&self, tool: &str, fingerprint: &str) -> bool {
        self.tools.get(tool).is_some_and(|(found, _)| found == fingerprint)
    }
}

/// `steps` are oldest first.
pub(super) fn replay(steps: &[Step]) -> Vec<Screen> {
    let paged: HashSet<_> = steps.iter().filter(|step| step.kind == StepKind::Page).map(|step| &step.visit).collect();
    let mut open = HashMap::<_, (Screen, bool)>::new();
    let mut screens = Vec::new();
    for step in steps.iter().filter(|step| step.kind != StepKind::Call) {
        // Without page records, only the path tells one page from the next.
        let path = (step.visit.is_empty() || !paged.contains(&step.visit)).then_some(&step.path);
        let empty = || (Screen { release: step.release.clone(), time: step.time, tools: BTreeMap::new() }, false);
        let (screen, has_grown) = open.entry((&step.visit, &step.release, path)).or_insert_with(empty);
        let adds = step.kind == StepKind::Register
            && (!screen.tools.contains_key(&step.tool) || screen.has(&step.tool, &step.fingerprint));
        if !adds && std::mem::take(has_grown) {
            screens.push(screen.clone());
        }
        match step.kind {
            StepKind::Register => {
                screen.tools.insert(step.tool.clone(), (step.fingerprint.clone(), step.path.clone()));
                (screen.time, *has_grown) = (step.time, true);
            }
            StepKind::Unregister => _ = screen.tools.remove(&step.tool),
            _ => screen.tools.clear(),
        }
    }
    screens.extend(open.into_values().filter_map(|(screen, has_grown)| has_grown.then_some(screen)));
    screens
}

/// Whether both tools were seen, and never together.
pub(super) fn are_apart(screens: &[Screen], tools: [&str; 2]) -> bool {
    let shows = |screen: &Screen| tools.map(|tool| screen.tools.contains_key(tool));
    let seen: HashSet<_> = screens.iter().map(shows).collect();
    seen.contains(&[true, false]) && seen.contains(&[false, true]) && !seen.contains(&[true, true])
}
