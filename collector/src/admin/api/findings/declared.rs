//! The rules on descriptors, applied to the tools of one release as its screens offered them.

use std::collections::BTreeMap;

use super::screens::{Screen, are_apart};
use crate::lint::{self, Descriptor, Finding, Rule};
use crate::store::read::DescriptorVersion;

/// `None` where the text is no descriptor, as when it was cut at the size limit.
pub(in crate::admin::api) fn parse(version: &DescriptorVersion) -> Option<Descriptor> {
    let mut descriptor: Descriptor = serde_json::from_str(&version.descriptor).ok()?;
    descriptor.name.clone_from(&version.tool);
    Some(descriptor)
}

/// Each finding with the place in `versions` of the one that has it, or `None` if it is about the whole app.
/// Tools of which `screens` say nothing are taken to be offered together.
pub(super) fn judge(versions: &[&DescriptorVersion], screens: &[Screen]) -> Vec<(Option<usize>, Finding)> {
    let mut by_name = BTreeMap::<&str, Vec<(usize, Descriptor)>>::new();
    for (index, version) in versions.iter().enumerate() {
        if let Some(descriptor) = parse(version) {
            by_name.entry(&version.tool).or_default().push((index, descriptor));
        }
    }
    let mut found = Vec::new();
    // A page has one tool of each name, so the versions of a name take turns.
    for turn in 0..by_name.values().map(Vec::len).max().unwrap_or(0) {
        let tools = Vec::from_iter(by_name.values().map(|all| all[turn.min(all.len() - 1)].1.clone()));
        let (collisions, others): (Vec<_>, Vec<_>) =
            lint::descriptors(&tools).into_iter().partition(|finding| finding.rule == Rule::NameCollision);
        let colliding = Vec::from_iter(tools.iter().filter(|tool| collisions.iter().any(|it| it.tool == tool.name)));
        let collision = |tool: &&Descriptor| {
            let mut rivals = colliding.iter().filter(|other| other.name != tool.name);
            rivals.find_map(|other| {
                let mut pair = lint::descriptors(&[(*tool).clone(), (*other).clone()]).into_iter();
                let collision = pair.find(|finding| finding.rule == Rule::NameCollision)?;
                (!are_apart(screens, [&tool.name, &other.name])).then_some(collision)
            })
        };
        let crowded =
            others.iter().any(|finding| finding.rule == Rule::TooManyTools).then(|| crowding(&tools, screens));
        let findings = others.into_iter().filter(|finding| finding.rule != Rule::TooManyTools);
        for finding in findings.chain(colliding.iter().filter_map(collision)).chain(crowded.flatten()) {
            match by_name.get(&*finding.tool) {
                Some(all) => found.extend(all.get(turn).map(|(index, _)| (Some(*index), finding))),
                None => found.push((None, finding)),
            }
        }
    }
    found
}

/// `too_many_tools`, for the fullest screen.
fn crowding(tools: &[Descriptor], screens: &[Screen]) -> Option<Finding> {
    let shows = |screen: &Screen, tool: &Descriptor| screen.tools.contains_key(&tool.name);
    let fullest = screens.iter().max_by_key(|screen| tools.iter().filter(|tool| shows(screen, tool)).count());
    let offered = tools.iter().filter(|tool| fullest.is_none_or(|screen| shows(screen, tool)));
    lint::descriptors(&Vec::from_iter(offered.cloned())).into_iter().find(|finding| finding.rule == Rule::TooManyTools)
}
