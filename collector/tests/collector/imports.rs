//! Imports run one way: no two modules of one folder need each other, directly or through others.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::Regex;

type Module = Vec<String>;

/// Each module's code, without comments and unit tests.
fn modules() -> BTreeMap<Module, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let left_out = Regex::new(r"(?m)^\s*//.*$|(?s)^#\[cfg\(test\)\]\nmod tests \{.*").unwrap();
    let files = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let module = |file: std::path::PathBuf| {
        let path = file.strip_prefix(&root).unwrap().to_str().unwrap().strip_suffix(".rs")?;
        let names = path.split('/').filter(|name| !["mod", "lib"].contains(name)).map(str::to_owned);
        Some((names.collect(), left_out.replace_all(&std::fs::read_to_string(&file).unwrap(), "").into_owned()))
    };
    files.filter_map(module).collect()
}

/// What each module needs of the others in its folder. A name that a folder re-exports counts as its file's.
fn needs(modules: &BTreeMap<Module, String>) -> BTreeMap<Module, BTreeSet<Module>> {
    let path = Regex::new(r"\b(crate::|(?:super::)+)((?:\w+::)*)(\w+|\{[^}]*\})").unwrap();
    let re_export = Regex::new(r"use (?:self::)?(\w+)::([^;]+);").unwrap();
    let word = Regex::new(r"\w+").unwrap();
    let mut needs = BTreeMap::<Module, BTreeSet<Module>>::new();
    for (module, code) in modules {
        for (_, [start, middle, last]) in path.captures_iter(code).map(|found| found.extract()) {
            let depth = if start == "crate::" { 0 } else { module.len() - start.matches("super").count() };
            for name in word.find_iter(last) {
                let names = middle.split_terminator("::").chain([name.as_str()]).map(str::to_owned);
                let target: Module = module[..depth].iter().cloned().chain(names).collect();
                let shared = module.iter().zip(&target).take_while(|(a, b)| a == b).count();
                let (Some(_), Some(name)) = (module.get(shared), target.get(shared)) else { continue };
                let folder = &module[..shared];
                let exporters = re_export.captures_iter(&modules[folder]).map(|found| found.extract().1);
                let exporters = exporters.filter(|[_, names]| word.find_iter(names).any(|it| it.as_str() == name));
                let siblings = [name.as_str()].into_iter().chain(exporters.map(|[file, _]| file));
                let sibling =
                    siblings.map(|name| [folder, &[name.to_owned()]].concat()).find(|it| modules.contains_key(it));
                let own = module[..=shared].to_vec();
                needs.entry(own.clone()).or_default().extend(sibling.filter(|sibling| *sibling != own));
            }
        }
    }
    needs
}

/// The modules that can reach themselves.
fn in_circles(modules: &BTreeMap<Module, String>) -> Vec<String> {
    let needs = needs(modules);
    let reaches_itself = |start: &&Module| {
        let (mut reached, mut pending) = (BTreeSet::new(), vec![*start]);
        while let Some(module) = pending.pop() {
            pending.extend(needs.get(module).into_iter().flatten().filter(|next| reached.insert(*next)));
        }
        reached.contains(start)
    };
    needs.keys().filter(reaches_itself).map(|module| module.join("::")).collect()
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    assert_eq!(in_circles(&modules()), [""; 0]);
}

#[test]
fn a_circle_is_found_also_through_a_re_export() {
    let mut modules = modules();
    modules.get_mut(&["lint", "finding"].map(str::to_owned)[..]).unwrap().push_str("use super::{Traffic};");
    assert!(in_circles(&modules).contains(&"lint::traffic".to_owned()));
}
