//! `serilab models`.

use serde_json::json;
use serilab::{SPECS, params};

use crate::output::{Report, merged};

pub fn run() -> Report {
    let mut text = String::new();
    for spec in SPECS {
        text += &format!("{}: {}\n  {}\n  After {}.\n", spec.id, spec.title, spec.summary, spec.credit);
        for param in params(spec) {
            text += &format!(
                "    {}={}  ({})\n        {}\n",
                param.key,
                param.default_value(),
                param.allowed(),
                param.help
            );
        }
        for preset in spec.presets {
            text += &format!("    preset={} means {}\n", preset.name, preset.settings);
        }
        text.push('\n');
    }
    let methods = SPECS.map(|spec| merged(spec, json!({ "params": params(spec) })));
    Report { text, json: json!({ "methods": methods }) }
}
