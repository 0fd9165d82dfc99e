//! The form for the chosen method, made from its declared parameters.

use std::collections::BTreeMap;

use leptos::prelude::*;
use serilab_core::order::inserted;
use serilab_core::{Device, Param, ParamKind};
use serilab_engine::PRESET;

use crate::parts::Choice;
use crate::state::page;

/// Shown as a setting, though it belongs to no method and no model.
const DEVICE: Param = Param {
    key: "device",
    title: "Device",
    help: "`auto` takes the graphics card (GPU) if this browser offers a real one, and otherwise the processor (CPU).",
    kind: ParamKind::Choice { default: Device::NAMES[0], options: &Device::NAMES },
};

#[component]
pub fn Settings() -> impl IntoView {
    let page = page();
    let spec = Memo::new(move |_| serilab_engine::spec(&page.recipe.read().method).ok());
    let settings = Signal::derive(move || page.recipe.read().with_preset());
    let preset = Memo::new(move |_| page.recipe.read().settings.get(PRESET).cloned());
    let field = move |param: Param| {
        let set = move |text| {
            let mut recipe = page.recipe.write();
            // A preset is chosen to get its settings, so earlier edits give way.
            recipe.settings.retain(|_, _| param.key != PRESET);
            recipe.settings.insert(param.key.to_owned(), text);
        };
        field(param, settings, Callback::new(set))
    };
    let device = move || {
        let value = Signal::derive(move || {
            inserted([(DEVICE.key.to_owned(), Device::NAMES[page.device.get() as usize].to_owned())])
        });
        self::field(
            DEVICE,
            value,
            Callback::new(move |name: String| page.device.set(Device::named(&name).unwrap_or_default())),
        )
    };
    let set_seed = move |text: String| page.seed.set(text.parse().unwrap_or(0));
    view! {
        <div class="settings">
            {move || {
                preset.track();
                spec.get().map(|spec| serilab_engine::params(spec).into_iter().map(field).collect_view())
            }} {move || spec.get().filter(|spec| spec.network).map(|_| device())} <div>
                <label class="choice">
                    <span>"Seed"</span>
                    <input
                        type="number"
                        min="0"
                        prop:value=page.seed
                        on:change:target=move |event| set_seed(event.target().value())
                    />
                </label>
                <p class="muted">"The same seed gives the same result."</p>
            </div>
        </div>
        <p class="muted">{move || spec.get().map(|spec| format!("After {}.", spec.credit))}</p>
    }
}

pub fn field(
    param: Param,
    settings: Signal<BTreeMap<String, String>>,
    set: Callback<String>,
) -> impl IntoView {
    let value = Memo::new(move |_| {
        settings.read().get(param.key).cloned().unwrap_or_else(|| param.default_value().to_string())
    });
    let is_wrong = move || param.parse(&value.read()).is_err();
    let input = move |range: Option<(f64, f64, &'static str)>| {
        view! {
            <label class="choice">
                <span>{param.title}</span>
                <input
                    type=if range.is_some() { "number" } else { "text" }
                    min=range.map(|range| range.0)
                    max=range.map(|range| range.1)
                    step=range.map(|range| range.2)
                    prop:value=value.get_untracked()
                    aria-invalid=move || is_wrong().to_string()
                    on:input:target=move |event| set.run(event.target().value())
                />
            </label>
        }
        .into_any()
    };
    let control = match param.kind {
        ParamKind::Integer { min, max, .. } => input(Some((min as f64, max as f64, "1"))),
        ParamKind::Number { min, max, .. } => input(Some((min, max, "any"))),
        ParamKind::List { .. } => input(None),
        ParamKind::Choice { options, .. } => {
            let options: Vec<_> =
                options.iter().map(|&option| (option.to_owned(), option.to_owned())).collect();
            view! { <Choice label=param.title options value on_choose=set /> }.into_any()
        }
    };
    // Help text marks values with backticks.
    let piece = |(index, text): (usize, &'static str)| {
        if index % 2 == 1 { view! { <b>{text}</b> }.into_any() } else { text.into_any() }
    };
    view! {
        <div>
            {control} <Show when=is_wrong>
                <p class="wrong">{format!("Use {}.", param.allowed())}</p>
            </Show> <p class="muted">{param.help.split('`').enumerate().map(piece).collect_view()}</p>
        </div>
    }
}
