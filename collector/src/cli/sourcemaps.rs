//! `toolwatch sourcemaps`: sends a release's source maps to a running collector.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use url::Url;

use crate::config::{self, Secret};
use crate::lint::counted;

const SCRIPT_ENDINGS: [&str; 3] = [".js", ".mjs", ".cjs"];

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
    /// The admin token, if the collector has one
    #[arg(long, env = "TOOLWATCH_ADMIN_TOKEN", hide_env_values = true)]
    admin_token: Option<Secret>,
    /// Build folders to search for *.js.map, or single maps
    #[arg(required = true)]
    paths: Vec<PathBuf>,
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    let Command::Upload(upload) = args.command;
    ensure!(matches!(upload.url.scheme(), "http" | "https"), "--url must begin with http:// or https://");
    let mut maps = Vec::new();
    for path in &upload.paths {
        let before = maps.len();
        if path.is_dir() {
            search(path, "", &mut maps).with_context(|| format!("cannot read {}", path.display()))?;
            ensure!(maps.len() > before, "{} holds no *.js.map; turn on source maps in the bundler", path.display());
        } else {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            maps.push((name.strip_suffix(".map").unwrap_or(&name).to_owned(), path.clone()));
        }
    }
    maps.sort();
    maps.dedup();
    if let Some(pair) = maps.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        bail!(
            "{} and {} both describe {}; give the folder that holds both",
            pair[0].1.display(),
            pair[1].1.display(),
            pair[0].0
        );
    }

    let client = reqwest::Client::builder().timeout(Duration::from_secs(120)).build()?;
    for (script, path) in &maps {
        upload.send(&client, script, path).await.with_context(|| format!("cannot upload {}", path.display()))?;
        println!("{script}");
    }
    println!("Uploaded {} for {} {}.", counted(maps.len() as u64, "source map"), upload.app, upload.release);
    Ok(ExitCode::SUCCESS)
}

/// Adds each map under `folder`, with the path of the script that it describes.
fn search(folder: &Path, prefix: &str, maps: &mut Vec<(String, PathBuf)>) -> std::io::Result<()> {
    for entry in folder.read_dir()? {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        if entry.file_type()?.is_dir() {
            if entry.file_name() != "node_modules" {
                search(&entry.path(), &format!("{name}/"), maps)?;
            }
        } else if let Some(script) = name.strip_suffix(".map")
            && SCRIPT_ENDINGS.iter().any(|ending| script.ends_with(ending))
        {
            maps.push((script.to_owned(), entry.path()));
        }
    }
    Ok(())
}

impl Upload {
    async fn send(&self, client: &reqwest::Client, script: &str, path: &Path) -> Result<()> {
        let mut request = client
            .put(format!("{}/api/v1/sourcemaps", self.url.as_str().trim_end_matches('/')))
            .query(&[("app", self.app.as_str()), ("release", &self.release), ("file", script)])
            .body(config::read_text(path)?);
        if let Some(token) = &self.admin_token {
            request = request.bearer_auth(token.expose());
        }
        let response =
            request.send().await.context("no answer from the collector; --url must name its admin listener")?;
        let status = response.status();
        if status == reqwest::StatusCode::UNAUTHORIZED {
            bail!("the collector wants its admin token; set TOOLWATCH_ADMIN_TOKEN or --admin-token");
        }
        let answer: serde_json::Value = response.json().await.unwrap_or_default();
        let cause = answer["error"].as_str().unwrap_or("--url must name the collector's admin listener");
        ensure!(status.is_success() && answer["file"] == script, "{status}: {cause}");
        Ok(())
    }
}
