//! A table of plain text.

use leptos::prelude::*;
use serilab_engine::Entry;

/// The first cell of each row is its heading.
pub fn table(name: &'static str, headings: Vec<String>, rows: Signal<Vec<Vec<Entry>>>) -> impl IntoView {
    let cell = |(column, Entry { text, bold }): (usize, Entry)| match column {
        0 => view! { <th scope="row">{text}</th> }.into_any(),
        _ if bold => view! {
            <td>
                <strong>{text}</strong>
            </td>
        }
        .into_any(),
        _ => view! { <td>{text}</td> }.into_any(),
    };
    let row =
        move |row: Vec<Entry>| view! { <tr>{row.into_iter().enumerate().map(cell).collect_view()}</tr> };
    view! {
        <div class="scroll" tabindex="0">
            <table data-testid=name>
                <thead>
                    <tr>{headings.into_iter().map(|heading| view! { <th>{heading}</th> }).collect_view()}</tr>
                </thead>
                <tbody>{move || rows.get().into_iter().map(row).collect_view()}</tbody>
            </table>
        </div>
    }
}
