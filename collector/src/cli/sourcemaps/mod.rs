//! `toolwatch sourcemaps`: sends a release's source maps to a running collector.

mod find;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use url::Url;

use crate::config::Secret;
use crate::text::counted;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Upload the source maps of one release, so that its stacks show the original code
    Upload(Upload),
}

#[derive(clap::Args)]
struct Upload {
    /// The app, as in the SDK's `app` option
    #[arg(long)]
    app: String,
    /// The release, as in the SDK's `release` option
    #[arg(long)]
    release: String,
    /// The collector's admin listener
    #[arg(long, env = "TOOLWATCH_CONSOLE_URL", default_value = "http://127.0.0.1:9464")]
    url: Url,
    /// A token that may upload, if the collector has tokens
    #[arg(long, visible_alias = "token", value_name = "TOKEN", env = "TOOLWATCH_ADMIN_TOKEN", hide_env_values = true)]
    admin_token: Option<Secret>,
    /// Build folders to search for scripts and their maps, or single maps
    #[arg(required = true)]
    paths: Vec<PathBuf>,
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    let Command::Upload(upload) = args.command;
    ensure!(matches!(upload.url.scheme(), "http" | "https"), "--url must begin with http:// or https://");
    let mut maps = Vec::new();
    for path in &upload.paths {
        let found = find::maps(path).with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(!found.is_empty(), "{} holds no *.js.map; turn on source maps in the bundler", path.display());
        maps.extend(found);
    }
    maps.sort();
    maps.dedup();
    if let Some(pair) = maps.windows(2).find(|pair| pair[0].script == pair[1].script) {
        bail!(
            "{} and {} both describe {}; give the folder that holds both",
            pair[0].path.display(),
            pair[1].path.display(),
            pair[0].script
        );
    }

    let client = reqwest::Client::builder().timeout(Duration::from_secs(120)).build()?;
    for map in &maps {
        upload.send(&client, map).await.with_context(|| format!("cannot upload {}", map.path.display()))?;
        println!("{}", map.script);
    }
    println!("Uploaded {} for {} {}.", counted(maps.len() as u64, "source map"), upload.app, upload.release);
    Ok(ExitCode::SUCCESS)
}

impl Upload {
    async fn send(&self, client: &reqwest::Client, map: &find::Map) -> Result<()> {
        let script = map.script.as_str();
        let mut request = client
            .put(format!("{}/api/v1/sourcemaps", self.url.as_str().trim_end_matches('/')))
            .query(&[("app", self.app.as_str()), ("release", &self.release), ("file", script)])
            .body(map.content()?);
        if let Some(token) = &self.admin_token {
            request = request.bearer_auth(token.expose());
        }
        let response =
            request.send().await.context("no answer from the collector; --url must name its admin listener")?;
        let status = response.status();
        if status == reqwest::StatusCode::UNAUTHORIZED {
            bail!("the collector wants a token that it knows; set TOOLWATCH_ADMIN_TOKEN or --token");
        }
        let answer: serde_json::Value = response.json().await.unwrap_or_default();
        let cause = answer["error"].as_str().unwrap_or("--url must name the collector's admin listener");
        ensure!(status.is_success() && answer["file"] == script, "{status}: {cause}");
        Ok(())
    }
}
