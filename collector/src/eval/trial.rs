//! One trial: a case played once, with one model, language and profile.
//!
//! Calls are judged as they come. The first fault decides the verdict, and the turn is still played
//! to its end, so that the transcript shows what the model made of it.

use std::rc::Rc;

use anyhow::bail;
use serde_json::{Value, json};

use super::conversation::{Message, Offer, Prompt, ToolCall, ToolResult};
use super::host::{self, Host, Source};
use super::provider::Model;
use super::suite::{Case, Expected, Progress};
use super::verdict::{Fault, Played, Stage};
use super::view;
use crate::browser::{Input, Profile, Settings};
use crate::lint::{self, Descriptor};
use crate::model::Outcome;
use crate::scenario::{Runner, Saved};
use crate::text::{counted, excerpt};

/// How many answers a model gets in one turn, beyond one for each expected call.
const SPARE_STEPS: usize = 5;

/// What a trial is made of.
pub(super) struct Setup<'a> {
    pub(super) case: &'a Case,
    pub(super) language: &'a str,
    pub(super) model: &'a Model,
    pub(super) settings: Settings,
    /// Tools that may run although the case does not expect them.
    pub(super) allowed: &'a [String],
    pub(super) max_steps: Option<usize>,
}

/// An error means that the trial could not run, through no fault of the model.
pub(super) async fn play(setup: &Setup<'_>, source: &Source<'_>) -> anyhow::Result<Played> {
    if let Some(cause) = setup.model.down() {
        bail!(cause);
    }
    let case = setup.case;
    let mut trial = Trial {
        setup,
        host: Host::open(source, &setup.settings).await?,
        saved: Saved::default(),
        progress: case.calls.as_ref().map(Progress::new),
        tools: Vec::new(),
        offers: Vec::new(),
        played: Played { fault: None, transcript: case.history.clone(), tools: Vec::new() },
    };
    trial.before().await?;
    if trial.played.fault.is_none() {
        let reply = match trial.converse().await {
            // The verdict stands. Failing trials make more requests, so to drop them would flatter the model.
            Err(_) if trial.played.fault.is_some() => None,
            reply => reply?,
        };
        trial.judge_missing_calls();
        trial.after().await;
        match reply {
            Some(reply) => trial.fail_on(Stage::Reply, case.reply.fault(&reply, setup.language, &trial.saved)),
            None if case.reply.is_unconstrained() && case.calls.is_some() => {}
            None => trial.fail(Stage::Reply, "the model kept calling tools, and never replied".into()),
        }
    }
    Ok(trial.played)
}

struct Trial<'a> {
    setup: &'a Setup<'a>,
    host: Host<'a>,
    saved: Saved,
    /// `None` where any calls will do.
    progress: Option<Progress>,
    /// What the page had when the model was last asked, and what the model saw of it.
    tools: Vec<Descriptor>,
    offers: Vec<Offer>,
    played: Played,
}

impl Trial<'_> {
    fn fail(&mut self, stage: Stage, message: String) {
        self.played.fault.get_or_insert(Fault { stage, message });
    }

    fn fail_on(&mut self, stage: Stage, fault: Option<String>) {
        fault.into_iter().for_each(|message| self.fail(stage, message));
    }

    async fn before(&mut self) -> anyhow::Result<()> {
        let Host::Page(page, url) = &mut self.host else { return Ok(()) };
        let mut runner = Runner::new(url);
        for step in &self.setup.case.before {
            let taken = runner.take(page, step).await;
            match taken.failure.map(|failure| format!("before, {step}: {failure}")) {
                Some(message) if taken.tool_missing => {
                    self.fail(Stage::Discovery, message);
                    return Ok(());
                }
                Some(message) => bail!("in the case {:?}, {message}", self.setup.case.name),
                None => {}
            }
        }
        self.saved = runner.saved;
        Ok(())
    }

    async fn after(&mut self) {
        let (Host::Page(page, url), None) = (&mut self.host, &self.played.fault) else { return };
        let mut runner = Runner::new(url);
        runner.saved = std::mem::take(&mut self.saved);
        for step in &self.setup.case.after {
            if let Some(failure) = runner.take(page, step).await.failure {
                return self.fail(Stage::State, format!("after, {step}: {failure}"));
            }
        }
        self.saved = runner.saved;
    }

    /// Plays the user's turns. Gives the model's last reply, if it came to one.
    async fn converse(&mut self) -> anyhow::Result<Option<String>> {
        let Setup { case, language, settings, .. } = self.setup;
        let system = self.host.instructions(settings, language).await?;
        let turns = case.say.in_language(language).unwrap_or_default();
        let mut reply = None;
        for turn in 0..turns.len().max(1) {
            self.played
                .transcript
                .extend(turns.get(turn).map(|text| Message::User { text: self.saved.fill_text(text) }));
            reply = self.turn(&system, !case.before.is_empty() && turn == 0).await?;
            if self.played.fault.is_some() {
                break;
            }
        }
        Ok(reply)
    }

    async fn turn(&mut self, system: &str, after_steps: bool) -> anyhow::Result<Option<String>> {
        let Setup { case, model, settings, max_steps, .. } = self.setup;
        let expected = case.calls.as_ref().map_or(SPARE_STEPS, |plan| plan.calls().len());
        for step in 0..max_steps.unwrap_or(expected + SPARE_STEPS) {
            self.tools = self.host.tools(step > 0 || after_steps).await?;
            self.offers = view::offers(settings.profile, &self.tools);
            for tool in &self.tools {
                if !self.played.tools.contains(tool) {
                    self.played.tools.push(tool.clone());
                }
            }

            let prompt = Prompt { system, messages: &self.played.transcript, tools: &self.offers };
            let mut answer = model.ask(&prompt).await.map_err(anyhow::Error::msg)?;
            answer.offered = self.offers.iter().map(|offer| offer.tool.clone()).collect();
            for call in &mut answer.calls {
                if let Some(offer) = self.offers.iter().find(|offer| offer.alias == call.tool) {
                    call.tool.clone_from(&offer.tool);
                }
            }
            self.played.transcript.push(Message::Model(answer.clone()));
            if answer.calls.is_empty() {
                return Ok(Some(answer.text));
            }
            for call in answer.calls {
                let (text, failed) = self.handle(&call).await?;
                self.played.transcript.push(Message::Tool(ToolResult { id: call.id, tool: call.tool, text, failed }));
            }
        }
        Ok(None)
    }

    /// Judges a call, and runs it if it may run. Gives what the model is told, and whether that is a failure.
    async fn handle(&mut self, call: &ToolCall) -> anyhow::Result<(String, bool)> {
        let name = &call.tool;
        let refused = |why: &str| Ok((format!("Error: {why}"), true));
        let Some(tool) = self.tools.iter().find(|tool| tool.name == *name).filter(|_| self.is_offered(name)) else {
            self.wrong_choice(format!("called {name}, which is not on offer"));
            return refused("there is no such tool.");
        };
        let profile = self.setup.settings.profile;
        let input = call
            .input
            .as_object()
            .map(|input| if profile == Profile::Meta { tool.parse_strings(input) } else { input.clone() });
        let met = self.judge_call(call, input.as_ref());
        let Some(input) = input else { return refused("the arguments are not a JSON object.") };

        let (told, faults): (_, Vec<_>) = match &mut self.host {
            Host::Page(page, _) if !met.iter().any(|expected| expected.never_runs) => {
                let permitted = !met.is_empty() || self.setup.allowed.contains(name);
                let Some(made) = host::call(page, name, &input, permitted).await? else {
                    if !met.is_empty() {
                        self.fail(Stage::Execution, format!("{name} was gone by the time of its call"));
                    }
                    return refused("the call was not run.");
                };
                let stage = if made.outcome == Outcome::InvalidInput { Stage::Arguments } else { Stage::Execution };
                let fault = |expected: &Rc<Expected>| Some((stage, expected.expect.verify(&made, &self.saved).err()?));
                (view::of_call(profile, &made), met.iter().map(fault).collect())
            }
            _ => {
                let mock = met.iter().find_map(|expected| expected.mock.as_ref());
                let fault = |expected: &Rc<Expected>| {
                    Some((Stage::Execution, expected.expect.verify_result(mock?, &self.saved).err()?))
                };
                ((view::of_result(profile, mock.unwrap_or(&json!({}))), false), met.iter().map(fault).collect())
            }
        };

        let held: Vec<_> = met
            .iter()
            .zip(&faults)
            .filter(|(_, fault)| fault.is_none())
            .map(|(expected, _)| expected.clone())
            .collect();
        if let Some((stage, error)) = faults.into_iter().flatten().next().filter(|_| held.is_empty()) {
            self.fail(stage, format!("{name}: {error:#}"));
        }
        // A call that ran and failed has had its turn, so a tool that changes state does not run again.
        if let Some(progress) = self.progress.as_mut().filter(|_| !met.is_empty()) {
            progress.advance(if held.is_empty() { &met } else { &held });
        }
        Ok(told)
    }

    /// The expectations that the call's tool and input meet.
    fn judge_call(&mut self, call: &ToolCall, input: Option<&Input>) -> Vec<Rc<Expected>> {
        let name = &call.tool;
        let Some(mut named) = self.progress.as_ref().map(Progress::next) else { return Vec::new() };
        named.retain(|expected| expected.tool == *name);
        if named.is_empty() {
            self.wrong_choice(format!("called {name}"));
            return Vec::new();
        }
        let Some(input) = input.cloned().map(Value::from) else {
            self.fail(
                Stage::Arguments,
                format!("{name}: the arguments are not a JSON object: {}", excerpt(&call.input.to_string())),
            );
            return Vec::new();
        };
        let mismatch = |expected: &Expected| expected.input.as_ref()?.mismatch(&input, "input", &self.saved);
        let met: Vec<_> = named.iter().filter(|expected| mismatch(expected).is_none()).cloned().collect();
        if met.is_empty() {
            self.fail_on(Stage::Arguments, mismatch(&named[0]).map(|difference| format!("{name}: {difference}")));
        }
        met
    }

    fn judge_missing_calls(&mut self) {
        if self.progress.as_ref().is_some_and(|progress| !progress.is_complete()) {
            let answers = &self.played.transcript[self.setup.case.history.len()..];
            match answers.iter().filter(|message| matches!(message, Message::Tool(_))).count() {
                0 => self.wrong_choice("called no tool".into()),
                calls => self.wrong_choice(format!("stopped after {}", counted(calls as u64, "call"))),
            }
        }
    }

    fn is_offered(&self, name: &str) -> bool {
        self.offers.iter().any(|offer| offer.tool == name)
    }

    /// The model is not to blame where the tool that it needed was not on offer.
    fn wrong_choice(&mut self, did: String) {
        let Some(awaited) = self.progress.as_ref().map(Progress::awaited) else { return };
        let Some(first) = awaited.first() else {
            return self.fail(Stage::Selection, format!("the model {did}, where no call is expected"));
        };
        if awaited.iter().any(|name| self.is_offered(name)) {
            return self.fail(Stage::Selection, format!("the model {did}, where {} is expected", awaited.join(" or ")));
        }
        let index = self.tools.iter().position(|tool| tool.name == *first);
        let why = index
            .and_then(|index| lint::why_meta_drops(&self.tools[index], &self.tools[..index]))
            .unwrap_or_else(|| {
                let names: Vec<_> = self.offers.iter().map(|offer| offer.tool.as_str()).collect();
                if names.is_empty() {
                    "there are no tools".into()
                } else {
                    format!("the tools are {}", excerpt(&names.join(", ")))
                }
            });
        self.fail(Stage::Discovery, format!("{first} is not on offer: {why}"));
    }
}
