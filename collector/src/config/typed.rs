//! Addresses, paths and secrets as people type them, in the file, a flag or a variable.

use std::net::{IpAddr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, bail, ensure};
use ipnet::IpNet;
use regex::Regex;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

/// Where a listener binds: an IP address or `localhost`, and a port.
pub fn listen_address(text: &str) -> anyhow::Result<SocketAddr> {
    let plain = text.trim().to_ascii_lowercase();
    ensure!(!plain.contains("://"), "a listener takes an address and not a URL; write it as \"127.0.0.1:4318\"");
    if let Ok(port) = plain.trim_start_matches(':').parse::<u16>() {
        bail!("{text:?} has no host; write \"127.0.0.1:{port}\" for this machine, or \"0.0.0.0:{port}\" for all");
    }
    let numeric = plain.strip_prefix("localhost:").map(|port| format!("127.0.0.1:{port}"));
    numeric.unwrap_or(plain).parse().ok().with_context(|| {
        format!("{text:?} is not an IP address or localhost with a port; write it as \"127.0.0.1:4318\"")
    })
}

pub(super) fn address<'de, D: Deserializer<'de>>(deserializer: D) -> Result<SocketAddr, D::Error> {
    let text = match toml::Value::deserialize(deserializer)? {
        toml::Value::String(text) => text,
        other => other.to_string(),
    };
    listen_address(&text).map_err(D::Error::custom)
}

/// Networks in CIDR form, or single addresses.
pub(super) fn networks<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<IpNet>, D::Error> {
    let network = |text: String| {
        let parsed = text.trim().parse().ok().or_else(|| text.trim().parse::<IpAddr>().ok().map(IpNet::from));
        parsed.ok_or_else(|| D::Error::custom(format!("{text:?} is no address or network; write \"10.0.0.0/8\"")))
    };
    Vec::deserialize(deserializer)?.into_iter().map(network).collect()
}

/// A path, with a leading `~` as the home folder. No shell does that for a file, or for `--flag=~/x`.
pub fn expand_home(path: &Path) -> anyhow::Result<PathBuf> {
    let shown = path.display();
    let Ok(rest) = path.strip_prefix("~") else {
        ensure!(!path.to_string_lossy().starts_with('~'), "{shown}: only ~/ is expanded; write the whole path");
        return Ok(path.to_owned());
    };
    let meant = dirs::home_dir().with_context(|| format!("{shown}: this user has no home folder"))?.join(rest);
    // Data may lie in a folder that is really named `~`, and starting afresh would leave it behind.
    ensure!(
        !path.exists() || meant.exists(),
        "{shown} means {}, but there is a ./{shown} here; move it there, or write \"./{shown}\"",
        meant.display()
    );
    Ok(meant)
}

/// Refuses a value that a shell or a template was meant to fill in: as a secret, anyone could guess it.
/// `key` is its dotted key in the file.
pub fn refuse_placeholder(key: &str, value: &str) -> anyhow::Result<()> {
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?x-u) \$\{ [[:ascii:]]* \} | \$\( [[:ascii:]]* \) | \{\{ [[:ascii:]]* \}\} | ^%\w{3,}%$
            | (^|[:/@=]) \$ ([A-Z][A-Z0-9_]+ | [a-z]+(_[a-z]+)+) ($|[:/@]) | ^\$?env:\w+$ | ^<[\w\ -]+>$";
        Regex::new(pattern).expect("a valid pattern")
    });
    if !PLACEHOLDER.is_match(value.trim()) {
        return Ok(());
    }
    let name = key.rsplit('.').next().unwrap_or(key);
    let advice = match key {
        "data_dir" | "ingest_addr" | "admin_addr" | "admin_token" | "slack_webhook" | "clickhouse.url"
        | "engine.library" => {
            format!(
                "leave it out of the file, and put the value itself in TOOLWATCH_{}",
                key.replace('.', "_").to_uppercase()
            )
        }
        _ if matches!(name, "key" | "url" | "token") => format!("name the variable in {name}_env, in its place"),
        _ => "write the value itself".to_owned(),
    };
    bail!("{key} holds a placeholder, and Toolwatch does not expand those; {advice}")
}
