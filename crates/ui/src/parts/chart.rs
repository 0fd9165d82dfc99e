//! A plot with its class switches and its downloads.

use std::sync::Arc;

use leptos::prelude::*;
use serilab_core::order::inserted;
use serilab_plots::{Figure, Ink, Key, Theme, View, svg, with_legend};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, HtmlCanvasElement};

use super::controls::keyed;
use super::plot::{Plot, paint_canvas};
use crate::browser::{download, download_text};
use crate::state::page;

/// About 300 dots per inch at the figure's size on screen.
const PNG_SCALE: f64 = 3.0;
/// This many are quick enough to switch one by one.
const FEW_CLASSES: usize = 6;

#[component]
pub fn Chart(
    /// Names the picture for screen readers and in downloads.
    #[prop(into)]
    name: String,
    figure: Signal<Option<Arc<dyn Figure>>>,
    #[prop(optional)] on_pick: Option<Callback<usize>>,
    /// The classes that start switched off.
    #[prop(optional)]
    hidden: Vec<usize>,
) -> impl IntoView {
    let theme = page().theme;
    let view = RwSignal::new(View { hidden: inserted(hidden), ..View::new(0.0, theme.get_untracked()) });
    Effect::watch(move || theme.get(), move |theme, _, _| view.write().theme = *theme, false);

    let switch = move |key: Key| match key.ink {
        Ink::Class(class) => {
            let flip =
                move |_| view.update(|view| _ = view.hidden.remove(&class) || view.hidden.insert(class));
            let pressed = move || view.read().shows(Ink::Class(class)).to_string();
            view! {
                <button class="switch" aria-pressed=pressed on:click=flip>
                    {keyed(key)}
                </button>
            }
            .into_any()
        }
        _ => keyed(key).into_any(),
    };
    let legend = Memo::new(move |_| figure.get().map(|figure| figure.legend()).unwrap_or_default());

    let all_or_none = move || {
        let classes: Vec<usize> = legend
            .read()
            .iter()
            .filter_map(|key| if let Ink::Class(class) = key.ink { Some(class) } else { None })
            .collect();
        (classes.len() > FEW_CLASSES).then(|| {
            let flip = move |_| {
                view.update(|view| {
                    view.hidden = inserted(classes.iter().copied().filter(|_| view.hidden.is_empty()))
                })
            };
            view! {
                <button class="quiet" on:click=flip>
                    {move || if view.read().hidden.is_empty() { "Hide all" } else { "Show all" }}
                </button>
            }
        })
    };

    // Downloads are for paper: light, and never as cramped as a phone's screen.
    let file_name = StoredValue::new(name.clone());
    let printed = move || {
        let view = View { theme: Theme::Light, width: view.read().width.clamp(520.0, 1100.0), ..view.get() };
        figure.get().map(|figure| with_legend(&*figure, &view))
    };
    let save_svg = move |_| {
        _ = printed()
            .map(|scene| download_text(&(file_name.get_value() + ".svg"), "image/svg+xml", &svg(&scene)))
    };
    let save_png = move |_| {
        let (Some(scene), Ok(canvas)) = (printed(), document().create_element("canvas")) else { return };
        let (canvas, name) = (canvas.unchecked_into::<HtmlCanvasElement>(), file_name.get_value() + ".png");
        paint_canvas(&canvas, &scene, PNG_SCALE);
        _ = canvas.to_blob(Closure::once_into_js(move |blob: Blob| download(&name, &blob)).unchecked_ref());
    };
    let zoom_help = move || match (view.read().zoom, figure.get().is_some_and(|figure| figure.zooms())) {
        (Some(_), _) => view! {
            <button class="quiet" on:click=move |_| view.write().zoom = None>
                "Zoom out"
            </button>
        }
        .into_any(),
        (None, zooms) => {
            zooms.then(|| view! { <span class="tip">"Drag, or press +, to zoom"</span> }).into_any()
        }
    };
    view! {
        <figure>
            <Plot figure view description=name on_pick />
            <figcaption>
                <div class="legend">
                    {move || legend.get().into_iter().map(switch).collect_view()}{all_or_none}
                </div>
                <div class="tools">
                    {zoom_help} <button class="quiet" title="Download as SVG" on:click=save_svg>
                        "SVG"
                    </button> <button class="quiet" title="Download as PNG" on:click=save_png>
                        "PNG"
                    </button>
                </div>
            </figcaption>
        </figure>
    }
}
