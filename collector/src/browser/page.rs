//! One tab. Its events wait in line, and are read whenever we wait for something.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};
use url::Url;

use super::devtools::{Connection, Message, Session};
use super::observed::{Objection, Observed, exception, text};
use super::settings::{Profile, Settings};
use super::state::State;
use crate::model::Validation;
use crate::text::without_logins;

const PAGE_SCRIPT: &str = include_str!("../../assets/check/page.generated.js");
const SDK: &str = include_str!("../../assets/sdk/sdk.js");
/// The page's Content Security Policy stays in force, and may allow neither wasm nor a request for this file.
const SDK_FALLBACK: &str = include_str!("../../assets/sdk/sdk-fallback.js");
/// Meta documents two marks of the glasses' user agent: `Greatwhite` and `; wv)`.
const GLASSES_PLATFORM: &str = "Linux; Android 14; Greatwhite; wv";
/// How long the tools and the network must rest before the page counts as ready.
const QUIET: Duration = Duration::from_millis(750);
/// A short `--timeout` is for the app; a browser that has only just started may need longer.
const COMMAND_LIMIT: Duration = Duration::from_secs(20);

/// A page that did not load.
#[derive(Debug, thiserror::Error)]
#[error("could not open {}: {cause}", without_logins(url.as_str()))]
pub(crate) struct LoadError {
    url: Url,
    pub(crate) cause: String,
}

/// A browser, by its version, that cannot call tools.
#[derive(Debug, thiserror::Error)]
#[error(
    "this browser ({0}) has no WebMCP; name a newer Chrome or Chromium with --browser (version 156 is known to work)"
)]
pub(crate) struct NoWebMcp(String);

/// A tab, which closes on drop.
pub(crate) struct Page {
    pub(crate) settings: Settings,
    pub(crate) seen: Observed,
    pub(crate) browser_version: String,
    session: Session,
    /// Errors that the page has also thrown while no call ran, and how many of all errors have been looked at.
    pub(super) background: (HashSet<String>, usize),
    connection: Connection,
    /// The browser context, where the page has one of its own.
    context: Option<Value>,
}

impl Drop for Page {
    fn drop(&mut self) {
        match &self.context {
            Some(id) => self.connection.tell("Target.disposeBrowserContext", json!({ "browserContextId": id })),
            None => self.connection.tell("Target.closeTarget", json!({ "targetId": self.seen.main_frame })),
        }
    }
}

impl Page {
    /// Opens a blank tab, set up for the profile, that runs the SDK before any page's scripts.
    pub(super) async fn new(connection: &Connection, settings: &Settings, state: &State) -> anyhow::Result<Self> {
        let version = connection.command("Browser.getVersion", json!({})).await?;
        let mut tab = json!({ "url": "about:blank" });
        if !matches!(state, State::Profile) {
            let created = connection.command("Target.createBrowserContext", json!({})).await?;
            tab["browserContextId"] = created["browserContextId"].clone();
        }
        if let State::Copy { cookies, .. } = state {
            let cookies = json!({ "cookies": cookies, "browserContextId": tab["browserContextId"] });
            connection.command("Storage.setCookies", cookies).await?;
        }
        let context = tab.get("browserContextId").cloned();
        let target = text(&connection.command("Target.createTarget", tab).await?["targetId"]);
        let mut page = Self {
            settings: settings.clone(),
            session: connection.attach(&target).await?,
            seen: Observed { main_frame: target, ..Observed::default() },
            browser_version: text(&version["product"]),
            background: Default::default(),
            connection: connection.clone(),
            context,
        };

        for domain in ["Page.enable", "Runtime.enable", "Network.enable", "Inspector.enable", "Audits.enable"] {
            page.command(domain, json!({})).await?;
        }
        page.command("WebMCP.enable", json!({})).await.with_context(|| page.no_webmcp())?;
        page.command("Runtime.addBinding", json!({ "name": "__toolwatchNote" })).await?;
        for script in [PAGE_SCRIPT, SDK, &invocation("start", json!(settings.profile)), SDK_FALLBACK] {
            page.run_on_load(script).await?;
        }
        if let State::Copy { storage, .. } = state {
            page.run_on_load(&invocation("fillStorage", storage.clone())).await?;
        }
        page.emulate(text(&version["userAgent"])).await?;
        Ok(page)
    }

    async fn emulate(&mut self, own_agent: String) -> anyhow::Result<()> {
        let screen = json!({ "width": 600, "height": 600, "deviceScaleFactor": 1, "mobile": false });
        self.command("Emulation.setDeviceMetricsOverride", screen).await?;
        let Settings { profile, language, .. } = self.settings.clone();
        let mut identity = json!({ "userAgent": match profile {
            Profile::Meta => format!(
                "Mozilla/5.0 ({GLASSES_PLATFORM}) AppleWebKit/537.36 (KHTML, like Gecko) \
                 Version/4.0 {} Mobile Safari/537.36",
                self.browser_version.replace("Headless", "")
            ),
            Profile::Chrome => own_agent,
        }});
        if let Some(language) = &language {
            identity["acceptLanguage"] = json!(language);
            self.command("Emulation.setLocaleOverride", json!({ "locale": language })).await?;
        }
        if profile == Profile::Meta || language.is_some() {
            self.command("Emulation.setUserAgentOverride", identity).await?;
        }
        if self.settings.slow {
            let bytes_per_second = 500_000 / 8;
            let network = json!({
                "offline": false,
                "latency": 150,
                "downloadThroughput": bytes_per_second,
                "uploadThroughput": bytes_per_second,
            });
            self.command("Network.emulateNetworkConditions", network).await?;
            self.command("Emulation.setCPUThrottlingRate", json!({ "rate": 12 })).await?;
        }
        Ok(())
    }

    fn no_webmcp(&self) -> NoWebMcp {
        NoWebMcp(self.browser_version.clone())
    }

    /// Tells a browser without WebMCP from a page that is denied it.
    pub(crate) async fn require_webmcp(&mut self) -> anyhow::Result<()> {
        let facts = self.ask("describe", Value::Null).await?;
        ensure!(facts["webmcp"] == true || facts["secure"] == false, self.no_webmcp());
        Ok(())
    }

    async fn run_on_load(&mut self, source: &str) -> anyhow::Result<()> {
        let script = json!({ "source": source });
        self.command("Page.addScriptToEvaluateOnNewDocument", script).await.map(drop)
    }

    /// Makes every later document of this tab load as on a device where WebMCP is off.
    pub(crate) async fn remove_webmcp(&mut self) -> anyhow::Result<()> {
        self.run_on_load(&invocation("removeWebMcp", Value::Null)).await
    }

    /// Loads a fresh document, and waits until it is parsed.
    pub(crate) async fn open(&mut self, url: &Url) -> anyhow::Result<()> {
        let limit = self.settings.timeout;
        let failed = |cause: String| anyhow::Error::new(LoadError { url: url.clone(), cause });
        let too_slow = || failed(format!("it did not load within {} (--timeout)", humantime::format_duration(limit)));
        let answered = |status| failed(format!("the server answered {status}"));
        let before = self.seen.document;
        let reply = self.command_within(limit, "Page.navigate", json!({ "url": url })).await?;
        let reply = reply.ok_or_else(too_slow)?;
        if let Some(cause) = reply["errorText"].as_str() {
            let status = self.seen.status.filter(|_| cause.contains("HTTP_RESPONSE_CODE"));
            return Err(status.map_or_else(|| failed(cause.to_owned()), answered));
        }
        // A change of fragment alone loads nothing.
        if reply.get("loaderId").is_none() {
            self.command("Page.reload", json!({})).await?;
        }
        if !self.until(limit, |seen| seen.document > before && seen.parsed).await? {
            return Err(too_slow());
        }
        match self.seen.status {
            Some(status @ 400..) => Err(answered(status)),
            _ => Ok(()),
        }
    }

    /// What other pages need to start signed in as this one is. It must have been opened with `State::Profile`.
    pub(crate) async fn copy_state(&mut self) -> anyhow::Result<State> {
        self.settle().await?;
        let storage = self.ask("readStorage", Value::Null).await?;
        Ok(State::Copy {
            cookies: self.connection.command("Storage.getCookies", json!({})).await?["cookies"].take(),
            storage,
        })
    }

    /// Takes in the events that have come while nobody waited.
    pub(crate) async fn catch_up(&mut self) -> anyhow::Result<()> {
        self.command("Page.getFrameTree", json!({})).await?;
        if self.seen.leaving || !self.seen.parsed { self.settle().await } else { Ok(()) }
    }

    /// The SDK's verdict on an input. No tool runs.
    pub(crate) async fn validate(
        &mut self,
        schema: &Value,
        input: &serde_json::Map<String, Value>,
    ) -> anyhow::Result<Validation> {
        let verdict = self.ask("validate", json!({ "schema": schema, "input": input })).await?;
        Ok(text(&verdict).parse().unwrap_or(Validation::Unchecked))
    }

    /// Waits for a first tool, and then for the rest.
    pub(crate) async fn await_tools(&mut self) -> anyhow::Result<()> {
        self.until(self.settings.wait, |seen| !seen.tools.is_empty() || seen.promises > 0).await?;
        self.settle().await
    }

    /// Waits until the page rests, or for as long as the user allows.
    pub(crate) async fn settle(&mut self) -> anyhow::Result<()> {
        let mut end = Instant::now() + self.settings.wait;
        let patience = Instant::now() + self.settings.timeout;
        loop {
            if self.seen.promises > 0 && Instant::now() < patience {
                self.until(patience - Instant::now(), |seen| seen.promises == 0).await?;
                // One that never settles is waited for only once.
                self.seen.promises = 0;
                end = Instant::now() + self.settings.wait;
            }
            let mark = self.seen.last_change;
            let changed = self.until(QUIET, |seen| seen.last_change != mark).await?;
            let resting = !changed && self.seen.parsed && !self.seen.leaving && self.seen.requests.is_empty();
            if (resting && self.seen.promises == 0) || Instant::now() >= end {
                self.seen.note_offer();
                self.locate_objections().await;
                return Ok(());
            }
        }
    }

    /// Finds the element of each new objection, while its document is still there.
    async fn locate_objections(&mut self) {
        for (kind, node) in std::mem::take(&mut self.seen.unlocated) {
            let located = async {
                let object = self.command("DOM.resolveNode", json!({ "backendNodeId": node })).await?["object"].take();
                let source = "function () { return __toolwatchPage.locate(this); }";
                let call =
                    json!({ "objectId": object["objectId"], "functionDeclaration": source, "returnByValue": true });
                anyhow::Ok(self.command("Runtime.callFunctionOn", call).await?["result"]["value"].take())
            };
            let place = located.await.unwrap_or_default();
            let objection = Objection { kind, tool: text(&place["tool"]), element: text(&place["element"]) };
            if !self.seen.objections.contains(&objection) {
                self.seen.objections.push(objection);
            }
        }
    }

    /// Calls a function of the script in `web/check-page/`.
    pub(crate) async fn ask(&mut self, function: &str, argument: Value) -> anyhow::Result<Value> {
        let expression = invocation(function, argument);
        let evaluate =
            json!({ "expression": expression, "returnByValue": true, "awaitPromise": true, "userGesture": true });
        let mut reply = self.command("Runtime.evaluate", evaluate).await?;
        if let Some(details) = reply.get("exceptionDetails") {
            bail!(exception(details));
        }
        Ok(reply["result"]["value"].take())
    }

    pub(super) async fn command(&mut self, method: &str, params: Value) -> anyhow::Result<Value> {
        let reply = self.command_within(self.settings.timeout.max(COMMAND_LIMIT), method, params).await?;
        reply.with_context(|| format!("the page is not responding: {method} got no answer"))
    }

    /// Gives `None` where no answer came in time.
    pub(super) async fn command_within(
        &mut self,
        limit: Duration,
        method: &str,
        params: Value,
    ) -> anyhow::Result<Option<Value>> {
        let id = self.session.submit(method, params);
        let end = Instant::now() + limit;
        while let Ok(message) = timeout_at(end, self.session.receive()).await {
            if let Some(answer) = self.take_in(message?)?.filter(|answer| answer.id == Some(id)) {
                return answer.into_result(method).map(Some);
            }
        }
        Ok(None)
    }

    /// Reads events until the condition holds or the time is up, and says which.
    pub(crate) async fn until(&mut self, limit: Duration, holds: impl Fn(&Observed) -> bool) -> anyhow::Result<bool> {
        let end = Instant::now() + limit;
        while !holds(&self.seen) {
            match timeout_at(end, self.session.receive()).await {
                Ok(message) => self.take_in(message?)?,
                Err(_) => return Ok(false),
            };
        }
        Ok(true)
    }

    /// Applies an event, or hands back the answer to a command.
    fn take_in(&mut self, message: Message) -> anyhow::Result<Option<Message>> {
        if message.id.is_some() {
            return Ok(Some(message));
        }
        // An open dialog stops the page. Agree to leave it, and to nothing else.
        if message.method == "Page.javascriptDialogOpening" {
            let answer = json!({ "accept": message.params["type"] == "beforeunload" });
            self.session.submit("Page.handleJavaScriptDialog", answer);
        }
        self.seen.apply(&message.method, message.params)?;
        Ok(None)
    }
}

/// The source of a call into the script in `web/check-page/`. JSON keeps the argument data.
fn invocation(function: &str, argument: Value) -> String {
    format!("__toolwatchPage.{function}({argument})")
}
