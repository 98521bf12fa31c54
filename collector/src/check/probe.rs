//! Calls each permitted tool with inputs derived from its schema.

use std::time::Duration;

use tokio::time::Instant;
use url::Url;

use super::options::Options;
use super::report::{Report, Source, ToolReport};
use super::{inputs, judge};
use crate::browser::{Call, Cancel, Crash, End, Input, Page, Profile, Refusal, Tool};
use crate::lint::{Descriptor, Finding, Rule};
use crate::model::{Outcome, Validation};
use crate::text::{excerpt, progress};

/// A quicker call is over before a cancel can tell anything.
const CANCELLABLE: Duration = Duration::from_millis(500);
/// Bounds a slow tool with many parameters.
const TOOL_BUDGET: Duration = Duration::from_secs(60);

/// Why a tool got no more calls.
enum Stop {
    Because(&'static str),
    CheckFailed(anyhow::Error),
}

impl From<anyhow::Error> for Stop {
    fn from(error: anyhow::Error) -> Self {
        Self::CheckFailed(error)
    }
}

pub(super) async fn run(page: &mut Page, options: &Options, report: &mut Report) -> anyhow::Result<()> {
    // Tools that calls bring up are listed but not called: there may be no end to them.
    let present = page.seen.known.len();
    let mut index = 0;
    let (mut broken, mut has_crashed) = (false, false);
    while let Some(tool) = page.seen.known.get(index).cloned() {
        let calls_before = report.calls.len();
        let result = if has_crashed {
            Err(Stop::Because("an earlier tool crashed the tab"))
        } else if index < present {
            let end = Instant::now() + TOOL_BUDGET;
            Prober { page, options, report, tool: &tool, end, broken: &mut broken }.examine().await
        } else {
            Err(Stop::Because("it appeared only during other calls; reach it in a scenario"))
        };
        let skipped = match result {
            Ok(()) => None,
            Err(Stop::Because(reason)) => Some(reason),
            Err(Stop::CheckFailed(error)) if error.is::<Crash>() => {
                let message = "The tab crashed while the tool was tried with inputs from its schema, so the wearer \
                    loses the whole app. Look for a loop or an allocation that an input can make endless.";
                report.add(Finding::new(&tool.descriptor.name, Rule::CallFailed, message.to_owned()));
                has_crashed = true;
                Some("it crashed the tab")
            }
            Err(Stop::CheckFailed(error)) => return Err(error),
        };
        let derived_calls = report.calls.len() - calls_before;
        report.tools.push(ToolReport { descriptor: tool.descriptor, derived_calls, skipped });
        index += 1;
    }
    for name in &options.named_tools {
        if !report.tools.iter().any(|tool| tool.descriptor.name == *name) {
            report.problems.push(format!("--call {name}: the page registered no such tool"));
        }
    }
    Ok(())
}

struct Prober<'a> {
    page: &'a mut Page,
    options: &'a Options,
    report: &'a mut Report,
    tool: &'a Tool,
    end: Instant,
    /// Whether an earlier call has crashed the page, which is then loaded anew.
    broken: &'a mut bool,
}

/// A call with valid input, to compare others with.
struct Baseline {
    /// The form of the schema that its input has.
    shape: Descriptor,
    call: Call,
}

impl Prober<'_> {
    async fn examine(&mut self) -> Result<(), Stop> {
        let tool = &self.tool.descriptor;
        self.permit(tool)?;
        if self.tool.declarative {
            return Err(Stop::Because("it is a form, whose input the browser validates"));
        }
        progress(&format!("calling {}", tool.name));
        let Baseline { shape, call: parsed } = self.valid_inputs().await?;
        let profile = self.page.settings.profile;
        let usual = if profile == Profile::Meta { self.stringified_input(&parsed).await? } else { parsed.clone() };
        self.invalid_inputs(&shape, &usual).await?;
        self.cancellation(&usual).await?;
        for input in inputs::other_choices(tool, &shape, &parsed.input) {
            if self.is_valid(&input).await? {
                let call =
                    self.call(if usual.input == parsed.input { input } else { profile.deliver(&input) }, None).await?;
                self.report_crash(&call);
            }
        }
        Ok(())
    }

    fn permit(&self, tool: &Descriptor) -> Result<(), Stop> {
        if tool.is_read_only() || self.options.named_tools.contains(&tool.name) {
            return Ok(());
        }
        Err(Stop::Because("it is not marked readOnlyHint; allow it with --call"))
    }

    /// Tries each form of the input with as many parameters as it allows, and with as few.
    async fn valid_inputs(&mut self) -> Result<Baseline, Stop> {
        let tool = &self.tool.descriptor;
        // A scenario knows real ids, where we can only make them up.
        let made = self.report.calls.iter().map(|made| &made.call);
        let succeeded = |call: &&Call| {
            call.tool == tool.name && call.outcome == Outcome::Ok && call.validation != Validation::Failed
        };
        let proven: Vec<_> = made.filter(succeeded).map(|call| call.input.clone()).collect();

        let mut tried: Vec<Baseline> = Vec::new();
        for shape in inputs::shapes(tool) {
            let real = proven.iter().find(|input| shape.required().all(|name| input.contains_key(name)));
            let sources = real.map(|input| shape.parse_strings(input)).into_iter();
            let sources = sources.chain([true, false].map(|hints| inputs::full(tool, &shape, hints)));
            for input in self.fit(&shape, sources.collect()).await? {
                if tried.iter().all(|known| known.call.input != input) {
                    let call = self.call(input, None).await?;
                    self.report_crash(&call);
                    tried.push(Baseline { shape: shape.clone(), call });
                }
            }
        }
        match tried.into_iter().min_by_key(|each| (self.crashed(&each.call), each.call.outcome != Outcome::Ok)) {
            None => Err(Stop::Because("no valid input could be derived; give one in a scenario")),
            Some(best) if self.crashed(&best.call) => Err(Stop::Because("it crashes on valid input")),
            Some(best) => Ok(best),
        }
    }

    /// The largest and the smallest valid part of the first source that has one.
    async fn fit(&mut self, shape: &Descriptor, sources: Vec<Input>) -> Result<Vec<Input>, Stop> {
        for source in sources {
            for least in inputs::smallest_first(shape, &source) {
                if !self.is_valid(&least).await? {
                    continue;
                }
                if self.is_valid(&source).await? {
                    return Ok(vec![source, least]);
                }
                let mut most = least.clone();
                for entry in source {
                    let more = most.clone().into_iter().chain([entry]).collect();
                    if self.is_valid(&more).await? {
                        most = more;
                    }
                }
                return Ok(vec![most, least]);
            }
        }
        Ok(Vec::new())
    }

    /// Where the validator cannot tell, only a tool that changes nothing gets the benefit of the doubt.
    async fn is_valid(&mut self, input: &Input) -> Result<bool, Stop> {
        let tool = &self.tool.descriptor;
        self.reach().await?;
        Ok(match self.page.validate(&tool.input_schema, input).await {
            Ok(Validation::Passed | Validation::Coerced) => true,
            Ok(Validation::Unchecked) => tool.is_read_only() || tool.input_schema.is_null(),
            Ok(Validation::Failed) => false,
            Err(_) => return Err(Stop::Because("the page went away between calls")),
        })
    }

    fn report_crash(&mut self, call: &Call) {
        if self.crashed(call) {
            let message = format!(
                "The schema allows {}, yet the tool crashed on it ({}), so the wearer's request \
                 fails. Handle that input, or forbid it in the schema.",
                judge::input(call),
                call.summary()
            );
            self.find(Rule::CallFailed, message);
        }
    }

    /// Gives the call whose form of input the tool can take.
    async fn stringified_input(&mut self, parsed: &Call) -> Result<Call, Stop> {
        let input = Profile::Meta.deliver(&parsed.input);
        if input == parsed.input {
            return Ok(parsed.clone());
        }
        let sent = self.call(input, None).await?;
        let fault = if let Some(error) = judge::new_page_error(&sent, parsed) {
            *self.broken = true;
            format!("made the page throw {}", excerpt(error))
        } else if self.crashed(&sent) || (parsed.outcome == Outcome::Ok && sent.outcome != Outcome::Ok) {
            format!("failed ({})", sent.summary())
        } else if sent.outcome == Outcome::Ok
            && parsed.outcome == Outcome::Ok
            && sent.result != parsed.result
            // A result that differs from call to call proves nothing.
            && self.call(parsed.input.clone(), None).await?.result == parsed.result
        {
            "gave another answer than for the parsed value".to_owned()
        } else {
            return Ok(sent);
        };
        let message = format!(
            "Meta AI sends arrays and objects as JSON strings. Given {}, the tool {fault}, and so \
             it may for every wearer. Parse such a parameter when it arrives as a string.",
            judge::input(&sent)
        );
        self.find(Rule::StringifiedInputMishandled, message);
        Ok(parsed.clone())
    }

    async fn invalid_inputs(&mut self, shape: &Descriptor, baseline: &Call) -> Result<(), Stop> {
        let (mut accepted, mut crashes) = (Vec::new(), Vec::new());
        let mut finished = Ok(());
        for violation in inputs::violations(shape, &baseline.input) {
            match self.call(violation.input, None).await {
                Ok(call) if matches!(call.validation, Validation::Passed | Validation::Coerced) => {}
                Ok(call) if judge::crashed(&call, [violation.parameter.as_str()].into_iter()) => {
                    let cause = call.page_errors.first().or(call.error_message.as_ref());
                    crashes.push(format!("{} [{}]", violation.what, excerpt(cause.map_or("", String::as_str))));
                }
                Ok(call) if call.outcome == Outcome::Ok => accepted.push(violation.what),
                Ok(_) => {}
                Err(stop) => {
                    finished = Err(stop);
                    break;
                }
            }
        }
        if !accepted.is_empty() {
            let message = format!(
                "The tool succeeded with {}. No host enforces the schema, so the wearer gets a \
                 confident answer to a garbled request. Validate in `execute`.",
                accepted.join("; ")
            );
            self.find(Rule::AcceptsInvalidInput, message);
        }
        if !crashes.is_empty() {
            let message = format!(
                "The tool crashed with {}. The assistant cannot tell what to correct, so the wearer \
                 just hears that it failed. Validate first, and say which parameter is wrong.",
                crashes.join("; ")
            );
            self.find(Rule::CrashesOnInvalidInput, message);
        }
        finished
    }

    /// Cancels a call early. A tool that heeds it stops well before it would have finished.
    async fn cancellation(&mut self, baseline: &Call) -> Result<(), Stop> {
        let usual = Duration::from_millis(baseline.duration_ms);
        if usual < CANCELLABLE {
            return Ok(());
        }
        let cancel = Cancel { after: Duration::from_millis(100), watch: usual };
        let call = self.call(baseline.input.clone(), Some(cancel)).await?;
        if matches!(call.end, End::Cancelled { ran_on } if ran_on > (usual - cancel.after) / 2) {
            self.report.add(judge::ignores_cancellation(&call.tool));
        }
        Ok(())
    }

    async fn call(&mut self, input: Input, cancel: Option<Cancel>) -> Result<Call, Stop> {
        if Instant::now() > self.end {
            return Err(Stop::Because("its calls took over a minute in all"));
        }
        let live = self.reach().await?;
        // Another screen may have registered a tool that writes under the same name.
        self.permit(&live.descriptor)?;
        let call = match self.page.call(&live, input, cancel).await {
            Err(error) if error.is::<Refusal>() => {
                return Err(Stop::Because("it went away between calls"));
            }
            other => other?,
        };
        self.report.record(&call, Source::Derived);
        *self.broken |= judge::broke_page(&call);
        match call.end {
            End::TimedOut { .. } => Err(Stop::Because("it did not answer")),
            End::Navigated => Err(Stop::Because("it left the page")),
            End::Answered if call.record.name.is_empty() => Err(Stop::Because("the SDK cannot see its calls")),
            End::Answered | End::AwaitsPerson | End::Cancelled { .. } => Ok(call),
        }
    }

    /// Finds the tool on the page that registered it, going back there if need be.
    async fn reach(&mut self) -> Result<Tool, Stop> {
        let Tool { descriptor: Descriptor { name, .. }, url, .. } = self.tool;
        self.page.catch_up().await?;
        let at_home = self.page.seen.tool(name).is_some_and(|live| live.url == self.page.seen.url);
        if (std::mem::take(self.broken) || !at_home)
            && let Ok(url) = Url::parse(url)
        {
            if self.page.open(&url).await.is_err() {
                return Err(Stop::Because("the address that registered it does not load"));
            }
            let wait = self.page.settings.wait;
            self.page.until(wait, |seen| seen.tool(name).is_some()).await?;
            self.page.settle().await?;
        }
        let live = self.page.seen.tool(name).cloned();
        live.ok_or(Stop::Because("it is not there after a fresh load; end a scenario on its screen"))
    }

    fn crashed(&self, call: &Call) -> bool {
        judge::crashed(call, self.tool.descriptor.parameters().map(|parameter| parameter.name))
    }

    fn find(&mut self, rule: Rule, message: String) {
        self.report.add(Finding::new(&self.tool.descriptor.name, rule, message));
    }
}
