//! `toolwatch silence`: makes, lists and ends silences, through a running collector.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use reqwest::{Method, StatusCode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use url::Url;

use crate::alerts::Silence;
use crate::config::Secret;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("action").args(["app", "list", "end"]).required(true))]
pub(super) struct Args {
    /// The app to silence
    #[arg(long)]
    app: Option<String>,
    /// Only this environment
    #[arg(long, requires = "app")]
    environment: Option<String>,
    /// Only this tool
    #[arg(long, requires = "app")]
    tool: Option<String>,
    /// For how long, such as 30m, 2h or 7d
    #[arg(long = "for", value_name = "DURATION", default_value = "1h", conflicts_with_all = ["list", "end"])]
    length: String,
    /// Why, for whoever finds the silence
    #[arg(long, requires = "app")]
    comment: Option<String>,
    /// List the silences that are in force
    #[arg(long)]
    list: bool,
    /// End this silence now
    #[arg(long, value_name = "ID")]
    end: Option<String>,
    /// The collector's admin listener
    #[arg(long, env = "TOOLWATCH_CONSOLE_URL", default_value = "http://127.0.0.1:9464")]
    url: Url,
    /// A token that may respond or, for --list, read, if the collector has tokens
    #[arg(long, visible_alias = "token", value_name = "TOKEN", env = "TOOLWATCH_ADMIN_TOKEN", hide_env_values = true)]
    admin_token: Option<Secret>,
}

#[derive(Deserialize)]
struct Saved {
    #[serde(flatten)]
    silence: Silence,
    shared: bool,
}

#[derive(Deserialize)]
struct Listed {
    silences: Vec<Silence>,
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    ensure!(matches!(args.url.scheme(), "http" | "https"), "--url must begin with http:// or https://");
    if args.list {
        let Listed { silences } = args.ask(Method::GET, None, None).await?;
        silences.iter().for_each(|silence| println!("{}", line(silence)));
        if silences.is_empty() {
            eprintln!("Nothing is silenced.");
        }
        return Ok(ExitCode::SUCCESS);
    }
    let Args { app, environment, tool, length, comment, .. } = &args;
    let new = json!({ "app": app, "environment": environment, "tool": tool, "for": length, "comment": comment });
    let Saved { silence, shared } = match &args.end {
        Some(id) => args.ask(Method::DELETE, Some(id), None).await?,
        None => args.ask(Method::POST, None, Some(new)).await?,
    };
    println!("{}", if args.end.is_some() { format!("Ended {}.", silence.id) } else { line(&silence) });
    if !shared {
        eprintln!("note: ClickHouse is away, so other collectors learn of this only once it is back");
    }
    Ok(ExitCode::SUCCESS)
}

fn line(Silence { id, app, environment, tool, until, comment, .. }: &Silence) -> String {
    let (tool, environment) =
        (tool.as_deref().unwrap_or("every tool"), environment.as_deref().unwrap_or("every environment"));
    let text =
        format!("{id}  {tool} in {app} ({environment}), until {}  {comment}", until.strftime("%Y-%m-%d %H:%M:%S UTC"));
    text.trim_end().replace(char::is_control, " ")
}

impl Args {
    async fn ask<T: DeserializeOwned>(&self, method: Method, id: Option<&str>, body: Option<Value>) -> Result<T> {
        let mut url = self.url.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(["api", "v1", "silences"]).extend(id.map(str::trim));
        }
        let mut request = reqwest::Client::builder().timeout(Duration::from_secs(30)).build()?.request(method, url);
        if let Some(body) = body {
            request = request.json(&body);
        }
        if let Some(token) = &self.admin_token {
            request = request.bearer_auth(token.expose());
        }
        let response =
            request.send().await.context("no answer from the collector; --url must name its admin listener")?;
        let (status, answer) = (response.status(), response.json::<Value>().await.unwrap_or_default());
        match answer["error"].as_str() {
            _ if status == StatusCode::UNAUTHORIZED => {
                bail!("the collector wants a token; set TOOLWATCH_ADMIN_TOKEN or --token")
            }
            Some(cause) => bail!("{cause}"),
            None => T::deserialize(answer)
                .ok()
                .with_context(|| format!("{status}: --url must name the collector's admin listener")),
        }
    }
}
