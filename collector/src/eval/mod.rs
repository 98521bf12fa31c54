//! `toolwatch eval`: asks whether a model picks the right tool, in each profile and language.
//!
//! - The model sees what the profile's host would show it, and its calls run through that host.
//! - A tool that changes state runs only where the case expects that very call, or the user allows it.
//! - A trial that the provider or the browser lets down is left out of the counts, and never fails a case.

mod conversation;
mod host;
mod options;
mod provider;
mod report;
mod schedule;
mod starter;
mod statistics;
mod suite;
mod tally;
mod trial;
mod verdict;
mod view;

use std::cell::Cell;

use anyhow::ensure;
use futures_util::{StreamExt, stream};

use self::host::{Host, Source};
pub(crate) use self::options::{Options, Target};
pub(crate) use self::provider::{Model, ModelName};
use self::report::Usage;
pub(crate) use self::report::{Baseline, Report};
pub(crate) use self::suite::Suite;
use self::trial::Setup;
use crate::browser::{Browser, Settings, State};
use crate::text::{counted, progress};

/// Runs every trial. An error means that none could run; the report names any that could not.
pub(crate) async fn run(options: &Options) -> anyhow::Result<Report> {
    let mut report = Report { min_pass: options.min_pass, ..Report::default() };
    let setups = schedule::setups(options, &mut report.notices)?;
    let play = async |source: &Source<'_>| Ok(play_all(options, &setups, source).await);
    let trials = with_source(&options.target, &options.settings, play).await?;

    let tools = || trials.iter().flatten().flat_map(|played| &played.tools);
    for name in options.allowed.iter().filter(|name| tools().all(|tool| tool.name != **name)) {
        report.notices.push(format!("--call {name} allowed nothing: no trial had a tool of that name."));
    }
    let mut trials = trials.into_iter();
    report.results =
        setups.iter().map(|setup| tally::result(setup, trials.by_ref().take(options.trials).collect())).collect();

    tally::conclude(&mut report);
    if let Some(baseline) = &options.baseline {
        baseline.compare(&mut report);
    }
    report.usage =
        options.models.iter().map(|model| Usage { model: model.name.clone(), tokens: model.tokens.get() }).collect();
    Ok(report)
}

/// The text of a file of cases to start from.
pub(crate) async fn starter_cases(target: &Target, settings: &Settings) -> anyhow::Result<String> {
    let tools =
        with_source(target, settings, async |source| Host::open(source, settings).await?.tools(false).await).await?;
    ensure!(
        !tools.is_empty(),
        "the page registered no tool; if it needs a sign-in, use --user-data-dir, and if it is slow, raise --wait"
    );
    Ok(starter::cases(&tools))
}

async fn with_source<T>(
    target: &Target,
    settings: &Settings,
    work: impl AsyncFnOnce(&Source<'_>) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    let (url, launch) = match target {
        Target::List(tools) => return work(&Source::List(tools)).await,
        Target::Page(url, launch) => (url, launch),
    };
    Browser::run(launch, async |browser| {
        // A page that does not load ends the run here, before any tokens are spent.
        let own_profile = launch.user_data_dir.is_some();
        let mut page = browser.page(settings, if own_profile { &State::Profile } else { &State::Fresh }).await?;
        page.open(url).await?;
        page.require_webmcp().await?;
        let state = if own_profile { page.copy_state().await? } else { State::Fresh };
        drop(page);
        work(&Source::Page { browser, url, state }).await
    })
    .await
}

/// Gives the trials of each setup in turn, in whatever order they ended.
async fn play_all(
    options: &Options,
    setups: &[Setup<'_>],
    source: &Source<'_>,
) -> Vec<anyhow::Result<verdict::Played>> {
    let total = setups.len() * options.trials;
    progress(&format!("running {}, {} at a time", counted(total as u64, "trial"), options.jobs.min(total)));
    let done = &Cell::new(0);
    let play = |index: usize| async move {
        let setup = &setups[index / options.trials];
        let trial = trial::play(setup, source).await;
        let verdict = match &trial {
            Ok(played) => played.fault.as_ref().map_or("pass".into(), |fault| format!("FAIL ({})", fault.stage)),
            Err(_) => "not run".into(),
        };
        let used = options
            .models
            .iter()
            .map(|model| model.tokens.get())
            .fold(0, |sum, tokens| sum + tokens.input + tokens.output);
        done.set(done.get() + 1);
        progress(&format!(
            "[{}/{total}, {used} tokens] {verdict}: {} ({})",
            done.get(),
            setup.case.name,
            tally::variant(setup)
        ));
        (index, trial)
    };
    let mut trials: Vec<_> = stream::iter(0..total).map(play).buffer_unordered(options.jobs).collect().await;
    trials.sort_by_key(|(index, _)| *index);
    trials.into_iter().map(|(_, trial)| trial).collect()
}
