//! What the automatic method mixed.

use leptos::prelude::*;
use serilab_core::Ingredient;
use serilab_core::text::percent;

#[component]
pub fn Mix(mix: Vec<Ingredient>) -> impl IntoView {
    let row = |Ingredient { name, weight, accuracy }| {
        view! {
            <tr>
                <th scope="row">{name}</th>
                <td>
                    <meter aria-hidden="true" value=weight></meter>
                    " "
                    {percent(weight)}
                </td>
                <td>{accuracy.map_or("–".to_owned(), percent)}</td>
            </tr>
        }
    };
    view! {
        <section class="card mix" data-testid="mix">
            <h2>"What it chose" <small>"members of the ensemble"</small></h2>
            <p class="muted">
                "Each method was tried on training cases that it had not seen, and those results set its say. No test case played a part."
            </p>
            <div class="scroll" tabindex="0">
                <table>
                    <thead>
                        <tr>
                            <th>"Method"</th>
                            <th>"Say" <small>"weight"</small></th>
                            <th>"Right alone" <small>"held out"</small></th>
                        </tr>
                    </thead>
                    <tbody>{mix.into_iter().map(row).collect_view()}</tbody>
                </table>
            </div>
        </section>
    }
}
