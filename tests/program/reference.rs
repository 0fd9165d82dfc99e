//! docs/reference.md is made from the list of methods. `SERILAB_REWRITE=1 cargo test reference` brings it up to date.

use serilab::{SPECS, params};
use serilab_core::{Keeps, Param, Spec};

const START: &str = "# Reference of methods

This page is generated from the list that the program and the page use, which `serilab models` prints too. Choose a method
with `--model` and change a setting with `--set key=value`. [Methods](methods.md) and [Networks](networks.md) say how they
work.
";

/// Each setting has one row, which names the methods that have it and their defaults.
fn settings() -> String {
    let all: Vec<(&Spec, Param)> =
        SPECS.into_iter().flat_map(|spec| params(spec).into_iter().map(move |param| (spec, param))).collect();
    let row = |param: &Param| (param.key, param.allowed(), format!("**{}.** {}", param.title, param.help));
    let rows =
        grouped(all.iter().map(|(spec, param)| (row(param), (param.default_value().to_string(), spec.id))));
    let mut lines: Vec<String> = Vec::new();
    for ((key, allowed, help), uses) in rows {
        let defaults = grouped(uses.into_iter()).into_iter().map(|(default, ids)| {
            format!(
                "{} for {}",
                if default.is_empty() { "empty".into() } else { format!("`{default}`") },
                named(&ids)
            )
        });
        lines.push(format!("| `{key}` | {allowed} | {} | {help} |\n", Vec::from_iter(defaults).join("; ")));
    }
    lines.sort_by_key(|line| line.split('`').nth(1).map(str::to_owned));
    format!("\n## Settings\n\n| Key | Takes | Default | Meaning |\n|---|---|---|---|\n{}", lines.concat())
}

fn grouped<K: PartialEq, V>(pairs: impl Iterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let mut groups: Vec<(K, Vec<V>)> = Vec::new();
    for (key, value) in pairs {
        match groups.iter_mut().find(|group| group.0 == key) {
            Some(group) => group.1.push(value),
            None => groups.push((key, vec![value])),
        }
    }
    groups
}

fn named(ids: &[&str]) -> String {
    let networks = SPECS.iter().filter(|spec| spec.network).map(|spec| spec.id);
    match ids.len() {
        all if all == SPECS.len() => "all".to_owned(),
        _ if networks.eq(ids.iter().copied()) => "the networks".to_owned(),
        _ => ids.join(", "),
    }
}

fn reference() -> String {
    let mut text = format!(
        "{START}\n| Method | What it does | After | Its file holds of the data |\n|---|---|---|---|\n"
    );
    for Spec { id, title, summary, credit, keeps, .. } in SPECS {
        let kept = match keeps {
            Keeps::Nothing => "no series",
            Keeps::Pieces => "short pieces",
            Keeps::Cases => "every case",
        };
        text += &format!("| `{id}`, {title} | {summary} | {credit} | {kept} |\n");
    }
    text += &settings();
    text += "\n## Presets\n\n| Method | `preset` | Sets |\n|---|---|---|\n";
    for (spec, preset) in
        SPECS.into_iter().flat_map(|spec| spec.presets.iter().map(move |preset| (spec, preset)))
    {
        text += &format!("| `{}` | `{}` | `{}` |\n", spec.id, preset.name, preset.settings);
    }
    text
}

#[test]
fn the_reference_is_that_of_the_list() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/reference.md");
    if std::env::var_os("SERILAB_REWRITE").is_some() {
        std::fs::write(path, reference()).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap().lines().eq(reference().lines()), "it is out of date");
}
