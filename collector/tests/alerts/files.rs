//! Committed files that are made from the catalogue. Set `TOOLWATCH_UPDATE_FILES=1` to write them again.

use std::path::{Path, PathBuf};

use crate::services::{exported, list, read, succeed};
use crate::support::toolwatch;

pub(crate) fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn assert_committed(path: &Path, text: &str) {
    if std::env::var_os("TOOLWATCH_UPDATE_FILES").is_some() {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    let committed = std::fs::read_to_string(path).unwrap_or_default();
    assert!(
        committed == text,
        "{} is out of date: run TOOLWATCH_UPDATE_FILES=1 cargo test --test alerts files",
        path.display()
    );
}

fn count_files(folder: &Path) -> usize {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| if path.is_dir() { count_files(&path) } else { 1 }).sum()
}

#[test]
fn the_dashboards_folder_is_what_export_writes_by_default() {
    let scratch = tempfile::TempDir::new().unwrap();
    for target in ["grafana", "prometheus"] {
        let written = succeed(toolwatch().args(["export", target, "--out", target]).current_dir(&scratch));
        for path in written.lines() {
            assert_committed(
                &repository().join("dashboards").join(path),
                &std::fs::read_to_string(scratch.path().join(path)).unwrap(),
            );
        }
        assert_eq!(count_files(&repository().join("dashboards").join(target)), written.lines().count());
    }
}

#[test]
fn the_runbooks_in_the_docs_are_those_in_the_binary() {
    assert_committed(&repository().join("docs/runbooks.md"), &toolwatch::alerts::runbooks_markdown());
}

#[test]
fn every_rule_has_a_runbook_anchor_and_a_row_in_the_docs_whose_config_example_loads() {
    let docs = std::fs::read_to_string(repository().join("docs/alerts.md")).unwrap();
    let example = docs.split("```toml\n").nth(1).unwrap().split("```").next().unwrap();
    let rules = read(exported(example).path().join("prometheus/toolwatch.rules.yml"));
    let page = toolwatch::alerts::runbooks_html();
    for rule in list(&rules["groups"][0]["rules"]).iter().filter_map(|rule| rule["labels"]["rule"].as_str()) {
        assert!(page.contains(&format!("id=\"{rule}\"")) && docs.contains(&format!("(runbooks.md#{rule})")), "{rule}");
    }
    assert!(!page.contains("style") && !page.contains("<script"));
}

#[test]
fn a_mute_for_an_app_that_is_not_configured_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "apps.shop.keys = ['k']\nalerts.mute = [{ app = 'shpo' }]").unwrap();
    let output = toolwatch().args(["serve", "--check", "--config"]).arg(file.path()).output().unwrap();
    let error = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(2) && error.contains(r#"alerts.mute[0].app: "shpo""#), "{error}");
}

#[test]
fn export_names_a_folder_that_it_cannot_write_to() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let output = toolwatch().args(["export", "prometheus", "--out"]).arg(file.path()).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains(file.path().to_str().unwrap()));
}
