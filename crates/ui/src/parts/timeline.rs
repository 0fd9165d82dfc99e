//! A long recording's labels over time.

use std::sync::Arc;

use leptos::prelude::*;
use serilab_engine::{Predictions, Timeline, figures};
use serilab_plots::Figure;

use super::{Chart, Choice};
use crate::browser::download_text;

const REACHES: [(usize, &str); 4] =
    [(0, "None"), (Timeline::DEFAULT_REACH, "Light"), (5, "Medium"), (15, "Strong")];

pub fn timeline(predictions: Arc<Predictions>, set: &str, in_seconds: bool) -> AnyView {
    let recordings = predictions.places.chunk_by(|a, b| a.recording == b.recording);
    let recordings: Vec<_> =
        recordings.map(|places| (places[0].recording.clone(), places[0].recording.clone())).collect();
    let (recording, reach) =
        (RwSignal::new(recordings[0].0.clone()), RwSignal::new(Timeline::DEFAULT_REACH.to_string()));
    let predictions = StoredValue::new(predictions);
    let windows = move || reach.read().parse().unwrap_or(0);
    let figure = Signal::derive(move || {
        let figure = figures::timeline(
            &Timeline::new(&predictions.read_value(), windows()),
            &recording.read(),
            in_seconds,
        );
        Some(Arc::new(figure) as Arc<dyn Figure>)
    });
    let name = format!("{set}-segments.csv");
    let save = move |_| {
        download_text(&name, "text/csv", &Timeline::new(&predictions.read_value(), windows()).to_csv())
    };
    let reaches = REACHES.map(|(reach, caption)| (reach.to_string(), caption.to_owned())).to_vec();
    view! {
        <section class="card" data-testid="timeline">
            <div class="heading">
                <h2>"Labels over time"</h2>
                <div class="actions">
                    {(recordings.len() > 1)
                        .then(|| {
                            view! {
                                <Choice
                                    label="Recording"
                                    options=recordings
                                    value=recording
                                    on_choose=Callback::new(move |name| recording.set(name))
                                />
                            }
                        })}
                    <Choice
                        label="Smoothing"
                        options=reaches
                        value=reach
                        on_choose=Callback::new(move |chosen| reach.set(chosen))
                    /> <button on:click=save>"Download segments"</button>
                </div>
            </div>
            <Chart name=format!("{set} timeline") figure />
        </section>
    }
    .into_any()
}
