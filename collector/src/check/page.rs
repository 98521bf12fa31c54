//! The tab under test. Nothing runs in the background: events are read whenever we wait.

use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};
use url::Url;

use super::devtools::{DevTools, Message};
use super::observed::{Observed, exception, text};
use super::{Options, Profile};

const PAGE_SCRIPT: &str = include_str!("../../assets/check/page.generated.js");
const SDK: &str = include_str!("../../assets/sdk/sdk.js");
const SDK_FALLBACK: &str = include_str!("../../assets/sdk/sdk-fallback.js");
/// Meta documents two marks of the glasses' user agent: `Greatwhite` and `; wv)`.
const GLASSES_PLATFORM: &str = "Linux; Android 14; Greatwhite; wv";
/// How long the tools and the network must rest before the page counts as ready.
const QUIET: Duration = Duration::from_millis(750);
/// A short `--timeout` is for the app; a browser that has only just started may need longer.
const COMMAND_LIMIT: Duration = Duration::from_secs(20);

pub(super) struct Page<'a> {
    pub(super) options: &'a Options,
    pub(super) seen: Observed,
    pub(super) browser_version: String,
    devtools: &'a mut DevTools,
}

impl<'a> Page<'a> {
    /// Opens a blank tab, set up for the profile, that runs the SDK before any page's scripts.
    pub(super) async fn new(devtools: &'a mut DevTools, options: &'a Options) -> anyhow::Result<Self> {
        let seen = Observed::default();
        let mut page = Self { options, seen, browser_version: String::new(), devtools };
        let version = page.command("Browser.getVersion", json!({})).await?;
        page.browser_version = text(&version["product"]);

        let tab = page.command("Target.createTarget", json!({ "url": "about:blank" })).await?;
        let attach = json!({ "targetId": tab["targetId"], "flatten": true });
        let attached = page.command("Target.attachToTarget", attach).await?;
        page.devtools.session = Some(text(&attached["sessionId"]));
        page.seen.main_frame = text(&tab["targetId"]);

        for domain in ["Page.enable", "Runtime.enable", "Network.enable", "Inspector.enable"] {
            page.command(domain, json!({})).await?;
        }
        page.command("WebMCP.enable", json!({})).await.with_context(|| page.no_webmcp())?;
        page.command("Runtime.addBinding", json!({ "name": "__toolwatchNote" })).await?;
        page.run_on_load(PAGE_SCRIPT).await?;
        page.run_on_load(&sdk_without_wasm()).await?;
        page.run_on_load(&invocation("start", json!(options.profile))).await?;
        page.emulate().await?;
        Ok(page)
    }

    async fn emulate(&mut self) -> anyhow::Result<()> {
        let screen = json!({ "width": 600, "height": 600, "deviceScaleFactor": 1, "mobile": false });
        self.command("Emulation.setDeviceMetricsOverride", screen).await?;
        if self.options.profile == Profile::Meta {
            let agent = format!(
                "Mozilla/5.0 ({GLASSES_PLATFORM}) AppleWebKit/537.36 (KHTML, like Gecko) \
                 Version/4.0 {} Mobile Safari/537.36",
                self.browser_version.replace("Headless", "")
            );
            self.command("Emulation.setUserAgentOverride", json!({ "userAgent": agent })).await?;
        }
        if self.options.slow {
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

    fn no_webmcp(&self) -> String {
        format!(
            "this browser ({}) has no WebMCP; name a newer Chrome or Chromium with --browser \
             (version 156 is known to work)",
            self.browser_version
        )
    }

    /// Tells a browser without WebMCP from a page that is denied it.
    pub(super) async fn require_webmcp(&mut self) -> anyhow::Result<()> {
        let facts = self.ask("describe", Value::Null).await?;
        ensure!(facts["webmcp"] == true || facts["secure"] == false, self.no_webmcp());
        Ok(())
    }

    pub(super) async fn run_on_load(&mut self, source: &str) -> anyhow::Result<()> {
        let script = json!({ "source": source });
        self.command("Page.addScriptToEvaluateOnNewDocument", script).await.map(drop)
    }

    /// Loads a fresh document, and waits until it is parsed.
    pub(super) async fn open(&mut self, url: &Url) -> anyhow::Result<()> {
        let limit = self.options.timeout;
        let too_slow = || {
            let limit = humantime::format_duration(limit);
            anyhow!("could not open {url}: it did not load within {limit} (--timeout)")
        };
        let before = self.seen.document;
        let reply = self.command_within(limit, "Page.navigate", json!({ "url": url })).await?;
        let reply = reply.ok_or_else(too_slow)?;
        if let Some(cause) = reply["errorText"].as_str() {
            match self.seen.status.filter(|_| cause.contains("HTTP_RESPONSE_CODE")) {
                Some(status) => bail!("could not open {url}: the server answered {status}"),
                None => bail!("could not open {url}: {cause}"),
            }
        }
        // A change of fragment alone loads nothing.
        if reply.get("loaderId").is_none() {
            self.command("Page.reload", json!({})).await?;
        }
        if !self.until(limit, |seen| seen.document > before && seen.parsed).await? {
            return Err(too_slow());
        }
        match self.seen.status {
            Some(status @ 400..) => bail!("could not open {url}: the server answered {status}"),
            _ => Ok(()),
        }
    }

    /// Waits for a first tool, and then for the rest.
    pub(super) async fn await_tools(&mut self) -> anyhow::Result<()> {
        self.until(self.options.wait, |seen| !seen.tools.is_empty()).await?;
        self.settle().await
    }

    /// Waits until the page rests, or for as long as the user allows.
    pub(super) async fn settle(&mut self) -> anyhow::Result<()> {
        let end = Instant::now() + self.options.wait;
        loop {
            let mark = self.seen.last_change;
            let changed = self.until(QUIET, |seen| seen.last_change != mark).await?;
            let resting = !changed && self.seen.parsed && !self.seen.leaving && self.seen.requests.is_empty();
            if resting || Instant::now() >= end {
                self.seen.note_offer();
                return Ok(());
            }
        }
    }

    /// Calls a function of the script in `web/check-page/`.
    pub(super) async fn ask(&mut self, function: &str, argument: Value) -> anyhow::Result<Value> {
        let expression = invocation(function, argument);
        let evaluate = json!({ "expression": expression, "returnByValue": true, "userGesture": true });
        let mut reply = self.command("Runtime.evaluate", evaluate).await?;
        if let Some(details) = reply.get("exceptionDetails") {
            bail!(exception(details));
        }
        Ok(reply["result"]["value"].take())
    }

    pub(super) async fn command(&mut self, method: &str, params: Value) -> anyhow::Result<Value> {
        let reply = self.command_within(self.options.timeout.max(COMMAND_LIMIT), method, params).await?;
        reply.with_context(|| format!("the page is not responding: {method} got no answer"))
    }

    /// Gives `None` where no answer came in time.
    pub(super) async fn command_within(
        &mut self,
        limit: Duration,
        method: &str,
        params: Value,
    ) -> anyhow::Result<Option<Value>> {
        let id = self.devtools.submit(method, params);
        let end = Instant::now() + limit;
        while let Ok(message) = timeout_at(end, self.devtools.receive()).await {
            if let Some(answer) = self.take_in(message?)?.filter(|answer| answer.id == Some(id)) {
                return match answer.error {
                    Some(refusal) => Err(refusal).context(format!("the browser refused {method}")),
                    None => Ok(Some(answer.result)),
                };
            }
        }
        Ok(None)
    }

    /// Reads events until the condition holds or the time is up, and says which.
    pub(super) async fn until(&mut self, limit: Duration, holds: impl Fn(&Observed) -> bool) -> anyhow::Result<bool> {
        let end = Instant::now() + limit;
        while !holds(&self.seen) {
            match timeout_at(end, self.devtools.receive()).await {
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
            self.devtools.submit("Page.handleJavaScriptDialog", answer);
        }
        self.seen.apply(&message.method, message.params)?;
        Ok(None)
    }
}

/// The SDK, with its core's JavaScript build standing in for the wasm. The page's Content Security
/// Policy stays in force, and may allow neither wasm nor a request for the fallback file.
fn sdk_without_wasm() -> String {
    format!(
        "{{
          const currentScript = {{}};
          ((document) => {{\n{SDK_FALLBACK}\n}})({{ currentScript }});
          const Instance = function (_, imports) {{ this.exports = currentScript.core(imports); }};
          ((WebAssembly) => {{\n{SDK}\n}})({{ Module: class {{}}, Instance }});
        }}"
    )
}

/// The source of a call into the script in `web/check-page/`. JSON keeps the argument data.
pub(super) fn invocation(function: &str, argument: Value) -> String {
    format!("__toolwatchPage.{function}({argument})")
}
