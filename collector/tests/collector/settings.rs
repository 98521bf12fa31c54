//! The config file and the flags.

use std::process::Command;

use tempfile::TempDir;

use crate::engine::refusal;
use crate::support::toolwatch;

pub(crate) fn check(dir: &TempDir, config: &str) -> Command {
    std::fs::write(dir.path().join("config.toml"), config).unwrap();
    let mut command = toolwatch();
    command.current_dir(dir).args(["serve", "--check", "--config", "config.toml"]);
    command
}

#[test]
fn a_bom_and_crlf_change_nothing_and_flags_beat_the_file() {
    let dir = TempDir::new().unwrap();
    let clean = "data_dir = 'from-file'\n[apps.shop]\nkeys = ['k']\n";
    let printed = |command: &mut Command| String::from_utf8(command.output().unwrap().stdout).unwrap();
    let expected = printed(&mut check(&dir, clean));
    assert!(expected.contains("from-file"));
    assert_eq!(printed(&mut check(&dir, &format!("\u{FEFF}{}", clean.replace('\n', "\r\n")))), expected);
    assert_eq!(printed(check(&dir, clean).env("TOOLWATCH_SLACK_WEBHOOK", "")), expected);
    assert!(printed(check(&dir, clean).env("TOOLWATCH_DATA_DIR", "from-env")).contains("from-env"));
}

#[test]
fn a_misspelt_or_unsafe_setting_stops_start_up_with_its_cause_and_no_secret() {
    let dir = TempDir::new().unwrap();
    for (config, cause) in [
        ("\n[retention]\ncall_days = 7", "line 3 (call_days): unknown field `call_days`"),
        ("slack_webhok = 'https://hooks.example/SECRET'", "line 1 (slack_webhok)"),
        ("admin_token = 'SECRET", "line 1 (admin_token)"),
        ("clickhouse.nodes = 'http://u:SECRET@db'", "(clickhouse.nodes): wrong type"),
        ("admin_token: 'SECRET=='", "line 1: "),
        ("[clickhouse]\nnodes = [\n'http://u:SECRET=@db' 'b']", "line 3: "),
        ("console_url = 'console.example:9464'", "console_url must begin with http"),
        ("ingest_url = 'localhost:4318'", "ingest_url must begin with http"),
        ("telemetry.otlp_endpoint = 'tempo:4318'", "otlp_endpoint must begin with http"),
        ("[apps.shop]\nkeys = ['k']\norigins = ['https://*.Shop.example:443']", r#"write "https://*.shop.example""#),
        ("admin_token = 'SECRET'", "too easy to guess"),
        ("slack_webhook = 'hooks.example/SECRET'", "not an http or https URL"),
        ("[clickhouse]\nurl = 'tcp://u:SECRET@db:9000'", "over http or https"),
        ("[clickhouse]\ncluster = 'a'", "needs clickhouse.url"),
        ("ingest_addr = '0.0.0.0:4318'", "no app configured"),
        ("admin_addr = '0.0.0.0:9464'", "needs a token"),
        ("trusted_proxies = ['lb']", "no address or network"),
        ("[retention]\ncalls_days = 0", "retention.calls_days is 0"),
        ("[apps.shop]", "apps.shop.keys is empty"),
        ("[apps.a]\nkeys = ['k']\n[apps.b]\nkeys = ['k']", "share a key"),
        ("[apps.shop]\nkeys = ['k']\norigins = ['shop.example']", r#"apps.shop.origins: "shop.example" has no scheme"#),
        ("[apps.shop]\nkeys = ['k']\norigins = ['https://shop.example/app']", r#"write "https://shop.example""#),
    ] {
        let said = refusal(&mut check(&dir, config));
        assert!(said.contains(cause) && !said.contains("SECRET"), "{said}");
    }
}
