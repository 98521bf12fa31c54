//! Findings that need no call: descriptors, registrations, and the page itself.

use serde_json::Value;
use url::{Host, Url};

use super::report::Report;
use crate::browser::{Objection, Observed, Page};
use crate::lint::{self, Descriptor, Finding, Rule};
use crate::text::{excerpt, progress, without_logins};

/// The page as it first loaded, with WebMCP.
pub(super) struct FirstLoad {
    /// After any redirect.
    pub(super) url: Url,
    errors: Vec<String>,
    blank: bool,
}

impl FirstLoad {
    pub(super) async fn with_tools(page: &mut Page) -> anyhow::Result<Self> {
        page.require_webmcp().await?;
        page.await_tools().await?;
        Self::of(page).await
    }

    async fn of(page: &mut Page) -> anyhow::Result<Self> {
        let blank = page.ask("describe", Value::Null).await?["blank"] == true;
        Ok(Self { url: page.seen.url.parse()?, errors: page.seen.errors.clone(), blank })
    }
}

pub(super) fn registrations(seen: &Observed, report: &mut Report) {
    // Tools collide, or are too many, only where they are on offer together.
    let alone = seen.known.iter().map(|tool| std::slice::from_ref(&tool.descriptor));
    for offer in seen.offers.iter().map(Vec::as_slice).chain(alone) {
        report.add_lint(lint::descriptors(offer));
    }

    for record in seen.records.iter().filter(|record| record.name == "toolwatch.register") {
        let name = record.text("gen_ai.tool.name");
        if record.text("toolwatch.registration") == "failed" {
            let message = format!(
                "The browser refused to register the tool ({}), so the wearer cannot use it. \
                 Register each valid name once, and abort a registration before repeating it.",
                excerpt(record.text("exception.message"))
            );
            report.add(Finding::new(name, Rule::RegistrationFailed, message));
            let sent = serde_json::from_str(record.text("toolwatch.descriptor"));
            let descriptor = sent.unwrap_or(Descriptor { name: name.into(), ..Descriptor::default() });
            report.add_lint(lint::descriptors(&[descriptor]));
        } else if !seen.known.iter().any(|tool| tool.descriptor.name == name)
            && !seen.records.iter().any(|other| other.is_unregistration_of(name))
        {
            let message = "The page registered the tool but the browser never listed it, so the \
                wearer cannot use it. A polyfill has probably replaced `modelContext`: install one \
                only where there is none.";
            report.add(Finding::new(name, Rule::RegistrationCaptured, message));
        }
    }

    report.add_lint(seen.objections.iter().map(objection).collect());

    if seen.known.is_empty() {
        let cause = seen.errors.first().map(|error| format!(" It threw {}.", excerpt(error)));
        let message = format!(
            "The page at {} registered no tool with the browser, so the wearer can do nothing by \
             voice.{} If it needs a sign-in, use --user-data-dir; if it is slow, raise --wait; if it \
             has a polyfill, install that only where there is no `modelContext`.",
            without_logins(&seen.url),
            cause.unwrap_or_default()
        );
        report.add(Finding::new("", Rule::NoTools, message));
    }
}

fn objection(Objection { kind, tool, element }: &Objection) -> Finding {
    let (rule, consequence) = match kind.as_str() {
        "MissingToolName" => (Rule::FormInvalid, "has no `toolname`, so it is no tool and the wearer cannot use it"),
        "MissingToolDescription" => {
            (Rule::FormInvalid, "has no `tooldescription`, so it is no tool and the wearer cannot use it")
        }
        "RequiredParameterMissingName" => {
            (Rule::FormInvalid, "is required and has no `name`, so the assistant can never complete the form")
        }
        "ParameterMissingName" => (Rule::FormFieldUnclear, "has no `name`, so the assistant cannot fill it in"),
        "ParameterMissingTitleAndDescription" => (
            Rule::FormFieldUnclear,
            "has no label and no `toolparamdescription`, so the assistant must guess what goes in it",
        ),
        _ => (Rule::FormFieldUnclear, "has a fault that Chrome's Issues panel explains"),
    };
    let element = if element.is_empty() { "an element".to_owned() } else { excerpt(element) };
    Finding::new(tool, rule, format!("Chrome objects ({kind}): {element} {consequence}."))
}

/// Loads the page once more as on a device where WebMCP is off.
pub(super) async fn without_webmcp(
    mut page: Page,
    url: &Url,
    normal: &FirstLoad,
    report: &mut Report,
) -> anyhow::Result<()> {
    progress("opening the page without WebMCP");
    page.remove_webmcp().await?;
    let without = async {
        page.open(url).await?;
        page.settle().await?;
        FirstLoad::of(&mut page).await
    };
    let symptom = match without.await {
        Err(error) => format!("does not load ({error:#})"),
        Ok(without) => match without.errors.iter().find(|error| !normal.errors.contains(error)) {
            Some(error) => format!("throws {}", excerpt(error)),
            None if without.blank && !normal.blank => "stays blank".to_owned(),
            None => return Ok(()),
        },
    };
    let message = format!(
        "With no `modelContext` the page {symptom}. WebMCP is off on some glasses, and their wearers \
         get a broken app. Register tools only where `document.modelContext` exists."
    );
    report.add(Finding::new("", Rule::BreaksWithoutWebmcp, message));
    Ok(())
}

pub(super) fn transport(url: &Url, report: &mut Report) {
    if url.scheme() == "http" && !is_loopback(url) {
        let url = without_logins(url.as_str());
        let message = format!(
            "{url} is plain HTTP. The glasses open only public HTTPS addresses, so no wearer can \
             start the app. Serve it over HTTPS."
        );
        report.add(Finding::new("", Rule::NotHttps, message));
    }
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}
