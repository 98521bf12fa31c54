//! The config file and the flags.

use std::process::Command;

use tempfile::TempDir;

use crate::engine::refusal;
use crate::support::{Collector, call, export, toolwatch};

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
        ("telemetry.otlp_endpoint = 'http://localhost:4318/v1/traces'", "is this collector"),
        ("ingest_url = 'https://t.example'\ntelemetry.otlp_endpoint = 'https://t.example/'", "is this collector"),
        ("[apps.shop]\nkeys = ['k']\norigins = ['https://*.Shop.example:443']", r#"write "https://*.shop.example""#),
        ("admin_token = 'SECRET'", "too easy to guess"),
        ("slack_webhook = 'hooks.example/SECRET'", "not an http or https URL"),
        ("[clickhouse]\nurl = 'tcp://u:SECRET@db:9000'", "over http or https"),
        ("[clickhouse]\ncluster = 'a'", "needs clickhouse.url"),
        ("ingest_addr = '0.0.0.0:4318'", "no app configured"),
        ("admin_addr = '0.0.0.0:9464'", "needs a token"),
        ("console_url = 'https://watch.example'", r#"admin_auth = "proxy""#),
        ("console_url = 'http://10.0.0.7:9464'", r#"admin_auth = "proxy""#),
        ("admin_addr = '0.0.0.0:9464'\nadmin_auth = 'proxy'", "needs a token"),
        ("admin_token = '${TOOLWATCH_SECRET_TOKEN}'", "put the value itself in TOOLWATCH_ADMIN_TOKEN"),
        ("admin_token = '$TOOLWATCH_SECRET_TOKEN'", "placeholder"),
        ("admin_token = '$(cat /run/SECRET/token)'", "placeholder"),
        ("admin_token = '{{ .Values.SECRET.token }}'", "placeholder"),
        ("admin_token = '%TOOLWATCH_SECRET_TOKEN%'", "placeholder"),
        ("clickhouse.url = 'http://u:$SECRET@db:8123'", "in TOOLWATCH_CLICKHOUSE_URL"),
        ("alerts.heartbeat_url = 'https://ping.example/${SECRET}'", "alerts.heartbeat_url holds a placeholder"),
        ("data_dir = '$HOME/toolwatch'", "in TOOLWATCH_DATA_DIR"),
        ("data_dir = '~ann/toolwatch'", "write the whole path"),
        ("data_dir = 'config.toml/data'", "config.toml is not a folder"),
        ("data_dir = “data”", "straight quotes"),
        ("limits.request_timeout = '5M'", "minutes or months"),
        ("metrics.idle_expiry = 300", "with its unit"),
        ("ingest_addr = 4318", r#"write "127.0.0.1:4318""#),
        ("ingest_addr = ':4318'", r#"write "127.0.0.1:4318""#),
        ("ingest_addr = 'http://localhost:4318'", "not a URL"),
        ("ingest_addr = 'collector:4318'", "not an IP address"),
        ("ingest_addr = 'localhost:9464'", "ingest_addr and admin_addr are both on port 9464"),
        ("ingest_addr = '0.0.0.0:9464'\napps.a.keys = ['k']", "both on port 9464"),
        ("engine.port = 4318", "ingest_addr and engine.port"),
        ("ingest_addr = '192.0.2.1:4318'\napps.a.keys = ['k']", "cannot listen on 192.0.2.1:4318"),
        ("engine.library = 'missing.so'", "cannot open missing.so"),
        ("engine.library = 'config.toml'", "cannot load the engine's library"),
        ("trusted_proxies = ['lb']", "no address or network"),
        ("[retention]\ncalls_days = 0", "retention.calls_days is 0"),
        ("[retention]\ncalls_days = 90\nrollups_days = 30", "rollups_days"),
        ("limits.max_spans = '100'", "a whole number, with no quotes"),
        ("limits.max_spans = 0", "limits.max_spans is 0"),
        ("[apps.shop]", "apps.shop.keys is empty"),
        ("[apps.a]\nkeys = ['k']\n[apps.b]\nkeys = ['k']", "share a key"),
        ("[apps.shop]\nkeys = ['k']\norigins = ['shop.example']", r#"apps.shop.origins: "shop.example" has no scheme"#),
        ("[apps.shop]\nkeys = ['k']\norigins = ['https://shop.example/app']", r#"write "https://shop.example""#),
    ] {
        let said = refusal(check(&dir, config).env_remove("TOOLWATCH_ENGINE_LIBRARY"));
        assert!(said.contains(cause) && !said.contains("SECRET"), "{said}");
    }
}

#[test]
fn settings_as_people_type_them_mean_what_they_meant() {
    let dir = TempDir::new().unwrap();
    let home = dir.path().join("home");
    let in_force = format!("data_dir = \"{}/toolwatch\"", home.display());
    for (config, flags, expected) in [
        ("data_dir = '~/toolwatch'", &[][..], &*in_force),
        ("", &["--data-dir=~/toolwatch"], &in_force),
        ("ingest_addr = 'localhost:4319'", &[], r#"ingest_addr = "127.0.0.1:4319""#),
        ("", &["--admin-addr", "LOCALHOST:9465"], r#"admin_addr = "127.0.0.1:9465""#),
        ("limits.request_timeout = '30S'", &[], r#"request_timeout = "30s""#),
        ("admin_token = 'k3$Xq9{z}%Lm$TU7w'", &[], "admin_token"),
        ("console_url = 'http://localhost:8080/watch'", &[], "console_url"),
        ("console_url = 'https://watch.example'\nadmin_auth = 'proxy'", &[], "console_url"),
    ] {
        let output = check(&dir, config).args(flags).env("HOME", &home).output().unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains(expected), "{config}: {output:?}");
    }
    assert!(!home.exists(), "a check changes nothing");

    std::fs::create_dir_all(dir.path().join("~/toolwatch")).unwrap();
    assert!(refusal(check(&dir, "data_dir = '~/toolwatch'").env("HOME", &home)).contains("move it there"));
    assert!(refusal(check(&dir, "").env("TOOLWATCH_ADMIN_TOKEN", "$(TOOLWATCH_TOKEN)")).contains("placeholder"));
}

#[test]
fn any_folder_name_can_hold_the_data() {
    let dir = TempDir::with_prefix("a\\b 'c\" <d>&amp; ]]> ${e} $(f) `g`; {h,i}*?[j] %41 #é ").unwrap();
    let mut collector = Collector::start_in(dir, "", &[]);
    for count in ["1", "2"] {
        collector.send(&export("shop", [call("a").json()]));
        collector.settle();
        assert_eq!(collector.sql("SELECT count() FROM calls"), count);
        assert!(collector.stop().success());
        collector.restart();
    }
}
