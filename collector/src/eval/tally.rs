//! Turns trials into a report.

use super::conversation::Message;
use super::report::{CaseResult, Failure, Report, Summary, Variant};
use super::statistics::Score;
use super::trial::Setup;
use super::verdict::{Played, Stage};
use crate::browser::Profile;
use crate::lint;

/// A transcript holds this much of a tool's result. The model got all of it.
const RESULT_CHARS: usize = 2000;

pub(super) fn variant(setup: &Setup<'_>) -> Variant {
    Variant { model: setup.model.name.clone(), profile: setup.settings.profile, language: setup.language.to_owned() }
}

pub(super) fn result(setup: &Setup<'_>, trials: Vec<anyhow::Result<Played>>) -> CaseResult {
    let mut result = CaseResult {
        case: setup.case.name.clone(),
        variant: variant(setup),
        score: Score::default(),
        failures: Vec::new(),
        not_run: Vec::new(),
        dropped: Vec::new(),
        under_chrome: None,
    };
    let expected = setup.case.calls.as_ref().map(|plan| plan.calls()).unwrap_or_default();
    for trial in trials {
        result.score.trials += u32::from(trial.is_ok());
        match trial {
            Err(error) => result.not_run.push(format!("{error:#}")),
            Ok(Played { fault: None, .. }) => result.score.passed += 1,
            Ok(Played { fault: Some(fault), mut transcript, tools }) => {
                let called = |name: &str| {
                    transcript.iter().any(|each| matches!(each, Message::Tool(result) if result.tool == name))
                };
                for (index, tool) in tools.iter().enumerate().filter(|_| result.variant.profile == Profile::Meta) {
                    if expected.iter().any(|call| call.tool == tool.name) || (expected.is_empty() && called(&tool.name))
                    {
                        let whole =
                            lint::why_meta_drops(tool, &tools[..index]).filter(|_| fault.stage == Stage::Discovery);
                        let lost = whole.map_or_else(
                            || lint::what_meta_drops(tool),
                            |why| vec![format!("the whole tool, since {why}")],
                        );
                        let new: Vec<_> = lost
                            .iter()
                            .map(|what| format!("{}: {what}", tool.name))
                            .filter(|line| !result.dropped.contains(line))
                            .collect();
                        result.dropped.extend(new);
                    }
                }
                transcript.iter_mut().for_each(shorten);
                result.failures.push(Failure { fault, transcript });
            }
        }
    }
    result
}

fn shorten(message: &mut Message) {
    if let Message::Tool(result) = message
        && let Some((end, _)) = result.text.char_indices().nth(RESULT_CHARS)
    {
        result.text.replace_range(end.., "...");
    }
}

/// Fills in all that follows from `report.results`.
pub(super) fn conclude(report: &mut Report) {
    let results = &mut report.results;
    for index in 0..results.len() {
        let own = &results[index];
        let in_chrome = Variant { profile: Profile::Chrome, ..own.variant.clone() };
        let twin =
            results.iter().find(|other| other.case == own.case && other.variant == in_chrome).map(|other| other.score);
        match twin.filter(|twin| twin.trials > 0 && !own.failures.is_empty()) {
            Some(twin) if twin.rate() > own.score.rate() => results[index].under_chrome = Some(twin),
            // It fails as often with nothing dropped.
            Some(_) => results[index].dropped.clear(),
            None => {}
        }
    }
    for result in results.iter() {
        if report.summary.iter().all(|summary| summary.variant != result.variant) {
            let score: Score =
                results.iter().filter(|other| other.variant == result.variant).map(|other| other.score).sum();
            let (low, high) = score.interval();
            report.summary.push(Summary { variant: result.variant.clone(), score, low, high });
        }
        // A lost trial only widens the interval. A case with none left has not been judged at all.
        if let Some(cause) =
            result.not_run.first().filter(|cause| result.score.trials == 0 && !report.problems.contains(cause))
        {
            report.problems.push(cause.clone());
        }
    }
}
