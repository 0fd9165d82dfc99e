//! A figure on a canvas: sharp on dense screens, with hover, zoom and picking.

use std::sync::Arc;

use leptos::html::{Canvas, Div};
use leptos::prelude::*;
use plotters_canvas::CanvasBackend;
use serilab_plots::{Figure, Frame, Hint, Point, Scene, Span, View, paint};
use wasm_bindgen::prelude::*;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, KeyboardEvent, PointerEvent, ResizeObserver};

/// A press that moves less than this many pixels is a click.
const LEAST_DRAG: f64 = 8.0;

pub fn paint_canvas(canvas: &HtmlCanvasElement, scene: &Scene, scale: f64) {
    canvas.set_width((scene.width * scale).round() as u32);
    canvas.set_height((scene.height * scale).round() as u32);
    if let Ok(Some(context)) = canvas.get_context("2d") {
        context.unchecked_into::<CanvasRenderingContext2d>().set_line_join("round");
    }
    if let Some(Err(error)) =
        CanvasBackend::with_canvas_object(canvas.clone()).map(|backend| paint(scene, backend, scale))
    {
        leptos::logging::error!("{error}");
    }
}

#[component]
pub fn Plot(
    figure: Signal<Option<Arc<dyn Figure>>>,
    view: RwSignal<View>,
    description: String,
    on_pick: Option<Callback<usize>>,
) -> impl IntoView {
    let (holder, canvas) = (NodeRef::<Div>::new(), NodeRef::<Canvas>::new());
    let (frames, hint) = (StoredValue::new(Vec::<Frame>::new()), RwSignal::new(None::<Hint>));
    let drag = RwSignal::new(None::<(Frame, Point, Point)>);
    follow_width(holder, view);
    Effect::new(move || {
        let (Some(canvas), view) = (canvas.get(), view.get()) else { return };
        let scene = figure.get().filter(|_| view.width > 0.0).map(|figure| figure.draw(&view));
        match &scene {
            Some(scene) => paint_canvas(&canvas, scene, window().device_pixel_ratio()),
            None => canvas.set_height(0),
        }
        frames.set_value(scene.map(|scene| scene.frames).unwrap_or_default());
        hint.set(None);
    });

    let zooms = move || figure.get().is_some_and(|figure| figure.zooms());
    let position = |event: &PointerEvent| (f64::from(event.offset_x()), f64::from(event.offset_y()));
    let frame_at =
        move |at| frames.read_value().iter().copied().enumerate().find(|(_, frame)| frame.contains(at));
    let hover = move |at| {
        hint.set(frame_at(at).and_then(|(index, frame)| figure.get()?.hint(&view.read(), index, &frame, at)))
    };
    let press = move |event: PointerEvent| {
        let at = position(&event);
        hover(at);
        drag.set(frame_at(at).map(|(_, frame)| (frame, at, at)));
    };
    let moved = move |event: PointerEvent| {
        hover(position(&event));
        drag.update(|drag| drag.iter_mut().for_each(|drag| drag.2 = position(&event)));
    };
    let release = move |_| match drag.write().take() {
        Some((frame, from, to)) if (to.0 - from.0).abs() >= LEAST_DRAG && zooms() => {
            let (a, b) = (frame.value(from), frame.value(to));
            let y = if (to.1 - from.1).abs() >= LEAST_DRAG { Span::of([a.1, b.1]) } else { frame.y };
            view.write().zoom = Some((Span::of([a.0, b.0]), y));
        }
        Some(_) => on_pick
            .zip(hint.get().and_then(|hint| hint.pick))
            .into_iter()
            .for_each(|(on_pick, pick)| on_pick.run(pick)),
        None => {}
    };
    let leave = move |event: PointerEvent| {
        drag.set(None);
        // A finger leaves as soon as it lifts, and its hint should stay.
        if event.pointer_type() != "touch" {
            hint.set(None);
        }
    };
    let key = move |event: KeyboardEvent| {
        let Some(Frame { x, y, .. }) = frames
            .read_value()
            .first()
            .copied()
            .filter(|_| zooms() && !event.ctrl_key() && !event.meta_key())
        else {
            return;
        };
        view.write().zoom = match event.key().as_str() {
            "+" | "=" => Some((x.padded(-0.2), y.padded(-0.2))),
            "-" => Some((x.padded(0.3), y.padded(0.3))),
            "ArrowLeft" => Some((Span(x.at(-0.2), x.at(0.8)), y)),
            "ArrowRight" => Some((Span(x.at(0.2), x.at(1.2)), y)),
            "0" | "Escape" => None,
            _ => return,
        };
        event.prevent_default();
    };

    let px = |length: f64| format!("{length}px");
    let selection = move || {
        let (_, from, to) =
            drag.get().filter(|(_, from, to)| zooms() && (to.0 - from.0).abs() >= LEAST_DRAG)?;
        let (width, height) = (px((to.0 - from.0).abs()), px((to.1 - from.1).abs()));
        Some(view! {
            <div
                class="selection"
                style:left=px(from.0.min(to.0))
                style:top=px(from.1.min(to.1))
                style:width=width
                style:height=height
            ></div>
        })
    };
    let tip = move || {
        let Hint { at, text, .. } = hint.get()?;
        let flipped = at.0 > view.read().width / 2.0;
        Some(view! {
            <div class="hint" class:flipped=flipped style:left=px(at.0) style:top=px(at.1)>
                <span>{text}</span>
            </div>
        })
    };
    view! {
        <div class="plot" node_ref=holder>
            <canvas
                node_ref=canvas
                height="0"
                role="img"
                aria-label=description
                tabindex=move || zooms().then_some(0)
                class:picks=move || {
                    on_pick.is_some() && hint.read().as_ref().is_some_and(|hint| hint.pick.is_some())
                }
                on:pointerdown=press
                on:pointermove=moved
                on:pointerup=release
                on:pointerleave=leave
                on:keydown=key
            ></canvas>
            {selection}
            {tip}
        </div>
    }
}

fn follow_width(holder: NodeRef<Div>, view: RwSignal<View>) {
    /// Stops observing when the component goes.
    struct Watch {
        observer: ResizeObserver,
        _callback: Closure<dyn Fn()>,
    }
    impl Drop for Watch {
        fn drop(&mut self) {
            self.observer.disconnect();
        }
    }
    Effect::new(move |_: Option<Option<Watch>>| {
        let element = holder.get()?;
        let measured = element.clone();
        let callback = Closure::new(move || {
            let width = f64::from(measured.client_width());
            view.try_maybe_update(|view| (std::mem::replace(&mut view.width, width) != width, ()));
        });
        let observer = ResizeObserver::new(callback.as_ref().unchecked_ref()).ok()?;
        observer.observe(&element);
        Some(Watch { observer, _callback: callback })
    });
}
