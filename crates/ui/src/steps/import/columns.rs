//! The first rows, under a role for each column.

use leptos::prelude::*;
use serilab_core::Role;
use serilab_core::text::shortened;

use crate::parts::Pager;
use crate::state::page;

const PER_PAGE: usize = 14;
const ROLES: [(Role, &str); 7] = [
    (Role::Channel, "Channel"),
    (Role::Time, "Time"),
    (Role::Label, "Label"),
    (Role::Group, "Subject"),
    (Role::Case, "Case"),
    (Role::ChannelName, "Channel name"),
    (Role::Ignored, "Ignored"),
];

pub fn view() -> AnyView {
    let (page, first) = (page(), RwSignal::new(0));
    let columns = Memo::new(move |_| {
        page.import.preview.read().as_ref().map(|preview| preview.columns.clone()).unwrap_or_default()
    });
    let total = Memo::new(move |_| columns.read().len());
    // Each keeps its element while its role changes, and so the keyboard's focus.
    let column = move |index: usize| {
        let own =
            move || columns.read().get(index).cloned().unwrap_or((String::new(), Role::Ignored, Vec::new()));
        let choose = move |chosen: String| {
            let role = ROLES[chosen.parse::<usize>().unwrap_or(0)].0;
            page.change_import(&|choices| choices.roles.push((own().0, role)));
        };
        let option = move |(place, (role, caption)): (usize, (Role, &'static str))| {
            view! {
                <option value=place prop:selected=move || own().1 == role>
                    {caption}
                </option>
            }
        };
        let cells =
            move || own().2.iter().map(|cell| view! { <span>{shortened(cell, 24)}</span> }).collect_view();
        view! {
            <label class:unused=move || own().1 == Role::Ignored>
                <strong>{move || shortened(&own().0, 24)}</strong>
                <select
                    aria-label=move || format!("Role of {}", own().0)
                    on:change:target=move |event| choose(event.target().value())
                >
                    {ROLES.into_iter().enumerate().map(option).collect_view()}
                </select>
                {cells}
            </label>
        }
    };
    view! {
        <div class="columns">
            {move || (first.get()..total.get()).take(PER_PAGE).map(column).collect_view()}
        </div>
        <Pager noun="Columns" first size=PER_PAGE total />
    }
    .into_any()
}
