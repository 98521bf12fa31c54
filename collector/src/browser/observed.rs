//! What the browser's events say about the tab.

use std::collections::{HashMap, HashSet};

use anyhow::bail;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::devtools::well_formed;
use super::record::{App, Record};
use crate::lint::Descriptor;
use crate::text::without_logins;

/// The page's process has died, at this address.
#[derive(Debug, thiserror::Error)]
#[error("the page crashed at {0}")]
pub(crate) struct Crash(String);

/// A tool as the browser lists it.
#[derive(Clone)]
pub(crate) struct Tool {
    pub(crate) descriptor: Descriptor,
    pub(super) frame: String,
    /// The page's address when the tool was registered.
    pub(crate) url: String,
    /// Whether it is a `<form>`, whose input the browser validates.
    pub(crate) declarative: bool,
}

impl Tool {
    /// Whether a call only fills in a form, for a person to submit.
    pub(super) fn awaits_person(&self) -> bool {
        self.declarative && self.descriptor.annotations["autosubmitHint"] != true
    }
}

/// What the browser has against a form that is, or is meant to be, a tool.
#[derive(PartialEq)]
pub(crate) struct Objection {
    /// The protocol's name, less `FormModelContext`.
    pub(crate) kind: String,
    /// Empty where the form has no name.
    pub(crate) tool: String,
    /// The opening tag.
    pub(crate) element: String,
}

/// A message from the script in `web/check-page/`.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Note {
    Record(Record),
    App(App),
    Export(String),
    /// A promise of more tools was made, or has settled.
    Promised(bool),
    Settled {
        tool: String,
        after_abort_ms: f64,
    },
}

#[derive(Default)]
pub(crate) struct Observed {
    pub(super) main_frame: String,
    pub(crate) url: String,
    /// Counts the documents that the main frame has held.
    pub(super) document: u64,
    pub(super) parsed: bool,
    /// Whether the page has asked for another document, which has not arrived yet.
    pub(super) leaving: bool,
    pub(super) status: Option<u64>,
    /// The tools on offer now.
    pub(crate) tools: Vec<Tool>,
    /// Every tool so far, once by name.
    pub(crate) known: Vec<Tool>,
    /// The sets of tools that were on offer together.
    pub(crate) offers: Vec<Vec<Descriptor>>,
    /// `WebMCP.toolResponded` events by invocation.
    pub(super) responses: HashMap<String, Value>,
    pub(crate) records: Vec<Record>,
    /// The OTLP requests that the SDK would have sent, after the app's privacy settings.
    pub(crate) exports: Vec<Vec<u8>>,
    pub(crate) app: Option<App>,
    /// For each aborted call that has ended: its tool, and how long it ran on.
    pub(super) wound_down: Vec<(String, f64)>,
    /// The page's uncaught errors.
    pub(crate) errors: Vec<String>,
    /// The errors that it caught and logged, as React does behind an error boundary.
    pub(super) logged: Vec<String>,
    pub(crate) objections: Vec<Objection>,
    /// Objections of which only the kind and the node are known.
    pub(super) unlocated: Vec<(String, u64)>,
    /// Pending promises that the page gave to `waitForToolsUntil`.
    pub(super) promises: usize,
    /// Requests for scripts and data, whose answers may register more tools.
    pub(super) requests: HashSet<String>,
    pub(super) last_change: Option<Instant>,
}

pub(super) fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

impl Observed {
    pub(crate) fn tool(&self, name: &str) -> Option<&Tool> {
        self.tools.iter().find(|tool| tool.descriptor.name == name)
    }

    pub(super) fn note_offer(&mut self) {
        let offer: Vec<_> = self.tools.iter().map(|tool| tool.descriptor.clone()).collect();
        if !self.offers.contains(&offer) {
            self.offers.push(offer);
        }
    }

    pub(super) fn apply(&mut self, method: &str, event: Value) -> anyhow::Result<()> {
        let listed = || event["tools"].as_array().into_iter().flatten();
        let in_main_frame = event["frameId"] == self.main_frame;
        match method {
            "WebMCP.toolsAdded" => listed().for_each(|tool| self.add(tool)),
            "WebMCP.toolsRemoved" => listed().for_each(|tool| self.remove(tool)),
            "WebMCP.toolResponded" => {
                self.responses.insert(text(&event["invocationId"]), event);
            }
            "Page.frameNavigated" => self.navigated(&event["frame"]),
            "Page.frameRequestedNavigation" if in_main_frame => self.leaving = event["disposition"] == "currentTab",
            "Page.frameStoppedLoading" if in_main_frame => self.leaving = false,
            "Page.frameDetached" => self.tools.retain(|tool| event["frameId"] != tool.frame),
            "Page.navigatedWithinDocument" if in_main_frame => self.url = text(&event["url"]),
            "Page.domContentEventFired" => self.parsed = true,
            "Network.responseReceived" if in_main_frame && event["type"] == "Document" => {
                self.status = event["response"]["status"].as_u64();
            }
            "Network.requestWillBeSent" if matches!(event["type"].as_str(), Some("Script" | "XHR" | "Fetch")) => {
                self.requests.insert(text(&event["requestId"]));
            }
            "Network.loadingFinished" | "Network.loadingFailed" if self.requests.remove(&text(&event["requestId"])) => {
                self.last_change = Some(Instant::now());
            }
            "Runtime.exceptionThrown" => self.errors.push(exception(&event["exceptionDetails"])),
            "Runtime.consoleAPICalled" if event["type"] == "error" => {
                let errors =
                    event["args"].as_array().into_iter().flatten().filter(|logged| logged["subtype"] == "error");
                self.logged.extend(errors.map(|error| exception(&json!({ "exception": error }))));
            }
            "Audits.issueAdded" => {
                let issue = &event["issue"]["details"]["genericIssueDetails"];
                if let Some(kind) = text(&issue["errorType"]).strip_prefix("FormModelContext") {
                    self.unlocated.push((kind.to_owned(), issue["violatingNodeId"].as_u64().unwrap_or_default()));
                }
            }
            "Runtime.bindingCalled" => self.noted(&text(&event["payload"])),
            "Inspector.targetCrashed" => bail!(Crash(without_logins(&self.url).into_owned())),
            _ => {}
        }
        Ok(())
    }

    fn navigated(&mut self, frame: &Value) {
        if frame["id"] != self.main_frame {
            self.tools.retain(|tool| frame["id"] != tool.frame);
            return;
        }
        self.url = text(&frame["url"]) + &text(&frame["urlFragment"]);
        self.document += 1;
        self.parsed = false;
        self.leaving = false;
        self.tools.clear();
        self.promises = 0;
        self.requests.clear();
        self.last_change = Some(Instant::now());
    }

    fn add(&mut self, listed: &Value) {
        self.remove(listed);
        let mut descriptor = Descriptor::from(listed.as_object().cloned().unwrap_or_default());
        // The protocol drops the suffix that the page wrote, and spells out every default.
        if let Some(hints) = listed["annotations"].as_object() {
            let set = hints.iter().filter(|(_, value)| **value == true);
            descriptor.annotations = set.map(|(hint, _)| (format!("{hint}Hint"), json!(true))).collect();
        }
        let tool = Tool {
            descriptor,
            frame: text(&listed["frameId"]),
            url: self.url.clone(),
            declarative: listed.get("backendNodeId").is_some(),
        };
        if !self.known.iter().any(|known| known.descriptor.name == tool.descriptor.name) {
            self.known.push(tool.clone());
        }
        self.tools.push(tool);
    }

    fn remove(&mut self, listed: &Value) {
        self.tools.retain(|tool| listed["name"] != tool.descriptor.name || listed["frameId"] != tool.frame);
        self.last_change = Some(Instant::now());
    }

    /// The page can call the binding too, so what does not parse is passed over.
    fn noted(&mut self, payload: &str) {
        match serde_json::from_str(&well_formed(payload)) {
            Ok(Note::Record(record)) => self.records.push(record),
            Ok(Note::Export(body)) => self.exports.extend(BASE64_STANDARD.decode(body)),
            Ok(Note::Promised(true)) => self.promises += 1,
            Ok(Note::Promised(false)) => self.promises = self.promises.saturating_sub(1),
            Ok(Note::App(app)) => self.app = Some(app),
            Ok(Note::Settled { tool, after_abort_ms }) => self.wound_down.push((tool, after_abort_ms)),
            Err(_) => {}
        }
    }
}

/// The first line of what was thrown.
pub(super) fn exception(details: &Value) -> String {
    let thrown = &details["exception"];
    let candidates = [&thrown["description"], &thrown["value"], &details["text"], &details["errorText"]];
    let message = candidates.into_iter().find_map(Value::as_str).unwrap_or_default();
    message.lines().next().unwrap_or_default().to_owned()
}
