//! Which case runs with which model, profile and language.

use anyhow::{bail, ensure};

use super::options::{Options, Target};
use super::suite::Case;
use super::trial::Setup;
use crate::browser::Settings;
use crate::scenario::Step;
use crate::text::counted;

/// For a case that names no language.
const DEFAULT_LANGUAGE: &str = "en";

/// Every combination. `notices` gets what is left out.
pub(super) fn setups<'a>(options: &'a Options, notices: &mut Vec<String>) -> anyhow::Result<Vec<Setup<'a>>> {
    let cases = &options.suite.cases;
    for language in &options.languages {
        let lacking = cases.iter().filter(|case| case.say.in_language(language).is_none()).count();
        ensure!(lacking < cases.len(), "--language {language}: no case has a text in that language under `say`");
        if lacking > 0 {
            notices.push(format!("Left out in {language}: {} with no text in it.", counted(lacking as u64, "case")));
        }
    }
    if let Target::List(_) = options.target {
        let saves = |step: &Step| matches!(step, Step::Call { save, .. } if !save.is_empty());
        if let Some(case) = cases.iter().find(|case| case.before.iter().any(saves)) {
            bail!("the case {:?} saves a value in `before`, which needs a page: use --url", case.name);
        }
        if let Some(case) = cases.iter().find(|case| case.calls.is_none() && case.reply.is_unconstrained()) {
            bail!("the case {:?} is judged only by `after`, which needs a page: use --url", case.name);
        }
        let with_steps = cases.iter().filter(|case| !case.before.is_empty() || !case.after.is_empty()).count();
        if with_steps > 0 {
            notices.push(format!(
                "Left out: the steps of {}. `before` and `after` need --url.",
                counted(with_steps as u64, "case")
            ));
        }
    }

    let mut setups = Vec::new();
    for model in &options.models {
        for &profile in &options.profiles {
            for case in cases {
                setups.extend(languages(case, &options.languages).into_iter().map(|language| Setup {
                    case,
                    language,
                    model,
                    settings: Settings { profile, language: Some(language.to_owned()), ..options.settings.clone() },
                    allowed: &options.allowed,
                    max_steps: options.max_steps,
                }));
            }
        }
    }
    for Setup { case, language, .. } in &setups {
        let name = &case.name;
        ensure!(
            case.reply.speaks(language),
            "the case {name:?} runs in {language}, but its `reply.contains` has no text in it"
        );
    }
    Ok(setups)
}

fn languages<'a>(case: &'a Case, asked: &'a [String]) -> Vec<&'a str> {
    match (asked, case.say.languages()) {
        ([], own) if own.is_empty() => vec![DEFAULT_LANGUAGE],
        ([], own) => own,
        _ => asked.iter().map(String::as_str).filter(|language| case.say.in_language(language).is_some()).collect(),
    }
}
