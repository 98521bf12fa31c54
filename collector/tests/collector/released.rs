//! What a release promises to later ones. A name may leave a snapshot only with its upgrade step in CHANGELOG.md.

use std::fs;

use clap::CommandFactory;
use sha2::{Digest, Sha256};
use tempfile::TempDir;
use toolwatch::store::{MIGRATIONS, Retention, Store, Topology};

use crate::settings::check;
use crate::support::{Collector, Engine, call, export};

#[test]
fn the_command_line_is_pinned() {
    fn describe(command: &clap::Command, path: &str, lines: &mut Vec<String>) {
        for argument in command.get_arguments() {
            let name =
                argument.get_long().map_or_else(|| format!("<{}>", argument.get_id()), |long| format!("--{long}"));
            let variable = argument.get_env().map(|name| format!(" ${}", name.display())).unwrap_or_default();
            lines.push(format!("{path} {name}{variable}"));
        }
        for command in command.get_subcommands() {
            describe(command, &format!("{path} {}", command.get_name()), lines);
        }
    }
    let mut lines = Vec::new();
    describe(&toolwatch::cli::Cli::command(), "toolwatch", &mut lines);
    insta::assert_snapshot!("command_line", lines.join("\n"));
}

#[test]
fn a_commands_help_lists_no_setting_that_does_nothing_there() {
    let help = |name: &str| {
        let output = crate::support::toolwatch().args([name, "--help"]).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    for name in ["erase", "sql", "migrate", "backup", "restore", "replay"] {
        let listed =
            ["--config", "--data-dir", "--clickhouse-url", "--ingest-addr", "--admin-token", "--slack-webhook"];
        assert_eq!(listed.map(|flag| help(name).contains(flag)), [true, true, true, false, false, false], "{name}");
    }
    assert!(help("erase").contains("--session") && help("serve").contains("--slack-webhook"));
}

#[test]
fn the_config_keys_and_their_defaults_are_pinned() {
    let with_no_default = r#"
        admin_token = "a-token-of-good-length"
        console_url = "https://console.example"
        ingest_url = "https://telemetry.example"
        slack_webhook = "https://hooks.example/x"
        clickhouse = { url = "http://db:8123", cluster = "main", replicated = true }
        engine.library = "libchdb.so"
        telemetry.otlp_endpoint = "http://tempo:4318"
        apps.shop.keys = ["pk_1"]
        alerts = { escalate_after = "10m", heartbeat_url = "https://ping.example/x" }
    "#;
    let output = check(&TempDir::new().unwrap(), with_no_default).output().unwrap();
    insta::assert_snapshot!("config_keys", String::from_utf8(output.stdout).unwrap());
}

/// One call in spool format 1, written out without the code under test.
fn format_1_segment(salt: u32) -> Vec<u8> {
    let text = |text: &str| [&[text.len() as u8], text.as_bytes()].concat();
    let texts = |all: &[&str]| all.iter().flat_map(|one| text(one)).collect::<Vec<u8>>();
    let row = [
        &1_790_000_000_000_000_000u64.to_le_bytes()[..],
        &25_000_000u64.to_le_bytes(),
        &[0xab; 16],
        &[0xcd; 8],
        &texts(&["", "shop", "production", "1.0"]),
        &[0],
        &texts(&["save", "s1", "/places"]),
        &[0],
        &text("execute_tool save"),
        &[1, 2],
        &texts(&["", "{}", ""]),
        &[1],
        &texts(&["key", "value"]),
        &[6, 3],
        &texts(&["/id", "type"]),
        &2f32.to_le_bytes(),
        &[1, 0],
        &10_000u32.to_le_bytes(),
        &texts(&["/places", "/"]),
        &(-1i32).to_le_bytes(),
        &[0, 0, 0],
        &texts(&["TypeError", "boom", "at save"]),
        &9u64.to_le_bytes(),
    ]
    .concat();
    // The identity of app "shop" with the ids above.
    let identity = xxhash_rust::xxh3::xxh3_64_with_seed(
        &[&[0xab; 16][..], &[0xcd; 8]].concat(),
        xxhash_rust::xxh3::xxh3_64(b"shop"),
    );
    let entry =
        [&[0][..], &1_790_000_000u32.to_le_bytes(), &identity.to_le_bytes(), &(row.len() as u32).to_le_bytes(), &row]
            .concat();
    let covered = [&(entry.len() as u32).to_le_bytes()[..], &0u64.to_le_bytes(), &entry].concat();
    let mut crc = crc32fast::Hasher::new_with_initial(salt);
    crc.update(&covered);
    [b"TWR1", &crc.finalize().to_le_bytes()[..], &covered].concat()
}

#[test]
fn spool_format_1_and_schema_version_1_open_whole() {
    let single = Topology { database: "toolwatch".into(), cluster: None };
    let statements: String = MIGRATIONS[0].files.iter().flat_map(|file| single.statements(file)).collect();
    insta::assert_snapshot!("migration_1_sha256", hex::encode(Sha256::digest(statements)));

    let engine = Engine::start();
    let store = Store::new(&engine.url.parse().unwrap(), None).unwrap();
    tokio::runtime::Runtime::new().unwrap().block_on(store.migrate(&MIGRATIONS[..1], Retention::default())).unwrap();
    engine.sql("INSERT INTO toolwatch.calls (time, app, tool, weight) VALUES (now(), 'shop', 'earlier', 1)");

    let dir = TempDir::new().unwrap();
    let (spool, name) = (dir.path().join("data/spool"), "0000000000000003-00000000000000aa.v1");
    fs::create_dir_all(&spool).unwrap();
    let frame = format_1_segment(0xaa);
    fs::write(spool.join(name), [&b"done"[..], &frame].concat()).unwrap();
    let cursor =
        format!(r#"{{"segment":"{name}","offset":4,"pinned":{{"end":{},"corrupt":0,"note":[]}}}}"#, 4 + frame.len());
    fs::write(spool.join("cursor.json"), cursor).unwrap();

    let collector = Collector::start_in(dir, "[retention]\ncalls_days = 7300", &["--clickhouse-url", &engine.url]);
    collector.settle();
    let retry = call("save").field("traceId", "ab".repeat(16)).field("spanId", "cd".repeat(8));
    let retry = retry.field("startTimeUnixNano", "1790000000000000000").field("endTimeUnixNano", "1790000000025000000");
    collector.send(&export("shop", [retry.json()]));
    collector.settle();
    assert_eq!([collector.dropped("duplicate"), collector.dropped("corrupt_record")], [1.0, 0.0]);
    assert_eq!(
        collector.sql("SELECT tool, device, outcome, validation, weight, error_message, attributes['key'] FROM calls ORDER BY tool"),
        "earlier\tglasses\tok\tunchecked\t1\t\t\nsave\tglasses\tthrown\tfailed\t2\tboom\tvalue"
    );
}
