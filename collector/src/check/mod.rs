//! `toolwatch check`: tries a web app's tools in a real browser, as the glasses would.
//!
//! - Outcomes come from the SDK, through `browser`, and findings from `lint`.
//! - Only read-only tools, and those that the user names, get derived inputs.

mod inputs;
mod judge;
mod options;
mod probe;
mod report;
mod steps;
mod survey;
mod synthetic;

pub(crate) use self::options::{Destination, Options};
pub(crate) use self::report::Report;
use crate::browser::{Browser, LoadError, NoWebMcp, Profile, State};
use crate::text::progress;

/// Runs a check. An error means that it could not run; faults of the app are in the report.
pub(crate) async fn run(options: &Options) -> anyhow::Result<Report> {
    Browser::run(&options.launch, async |browser| examine(browser, options).await).await
}

async fn examine(browser: &Browser, options: &Options) -> anyhow::Result<Report> {
    let mut page = browser.page(&options.settings, &State::Profile).await?;
    let mut report = Report::new(options, &page.browser_version);

    progress(&format!("opening {} in {}", options.url, page.browser_version));
    let loaded = match page.open(&options.url).await {
        Ok(()) => survey::FirstLoad::with_tools(&mut page).await,
        Err(error) => Err(error),
    };
    if let (Err(error), Some(destination)) = (&loaded, &options.destination)
        && !error.is::<NoWebMcp>()
    {
        let cause = error.downcast_ref::<LoadError>().map_or("it crashed or stopped responding", |error| &error.cause);
        if let Err(problem) = synthetic::send_dead_page(destination, options, &page.seen, cause).await {
            progress(&format!("{problem:#}"));
        }
    }
    let first_load = loaded?;
    if options.settings.profile == Profile::Meta {
        // In a tab of its own and before any call, so that nothing a tool sets off or stores can disturb it.
        let page = browser.page(&options.settings, &State::Profile).await?;
        survey::without_webmcp(page, &options.url, &first_load, &mut report).await?;
    }

    let taken = steps::run(&mut page, options, &mut report).await;
    if let Some(destination) = &options.destination
        && let Err(problem) = synthetic::send_scenario(destination, options, &mut page, &taken).await
    {
        report.problems.push(format!("{problem:#}"));
    }
    probe::run(&mut page, options, &mut report).await?;
    survey::registrations(&page.seen, &mut report);
    survey::transport(&first_load.url, &mut report);
    report.conclude(&options.ignored);
    Ok(report)
}
