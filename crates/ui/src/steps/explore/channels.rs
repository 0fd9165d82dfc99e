//! The pictures by channel, which need only the quick survey.

use leptos::prelude::*;
use serilab_analysis::prototypes::Prototype;
use serilab_engine::figures::{self, MAP_CHANNELS, PROTOTYPE_CHANNELS};
use serilab_engine::{Measure, Picture, Portray, Relevance};

use super::{Study, pick, section, shown};
use crate::parts::{Chart, Pager};

const MEASURES: &[(Measure, &str)] =
    &[(Measure::FTest, "F-test"), (Measure::Information, "Mutual information")];
const CENTRES: &[(Prototype, &str)] =
    &[(Prototype::Mean, "Mean"), (Prototype::Median, "Median"), (Prototype::Mad, "Clipped mean (MAD)")];

/// The channels in order of relevance, a page at a time, narrowed by a search.
#[derive(Clone, Copy)]
pub struct Listing {
    query: RwSignal<String>,
    first: RwSignal<usize>,
    matches: Memo<Vec<usize>>,
    size: usize,
    searchable: bool,
}

impl Listing {
    pub fn new(study: Study, size: usize) -> Self {
        let (query, survey) = (RwSignal::new(String::new()), study.survey.get_value());
        let searchable = survey.channels.len() > size;
        let matches = Memo::new(move |_| {
            let words: Vec<String> = query
                .read()
                .split(',')
                .map(|word| word.trim().to_lowercase())
                .filter(|word| !word.is_empty())
                .collect();
            // A number means that channel alone: 12 should not find 120.
            let fits = |channel: usize, word: &String| {
                word.trim_start_matches("channel").trim().parse().map_or_else(
                    |_| survey.channels[channel].name.to_lowercase().contains(word),
                    |number: usize| number == channel,
                )
            };
            survey
                .order
                .iter()
                .copied()
                .filter(|&channel| words.is_empty() || words.iter().any(|word| fits(channel, word)))
                .collect()
        });
        Self { query, first: RwSignal::new(0), matches, size, searchable }
    }

    /// `None` if the search finds nothing.
    pub fn page(self) -> Option<Vec<usize>> {
        Some(self.matches.read().iter().copied().skip(self.first.get()).take(self.size).collect())
            .filter(|page: &Vec<_>| !page.is_empty())
    }

    pub fn controls(self) -> impl IntoView {
        let search = move |text| {
            self.first.set(0);
            self.query.set(text);
        };
        self.searchable.then(|| {
            view! {
                <div class="actions">
                    <input
                        type="search"
                        aria-label="Find channels"
                        placeholder="Find channels, such as 3, 12"
                        on:input:target=move |event| search(event.target().value())
                    />
                    <Pager
                        noun="Channels"
                        first=self.first
                        size=self.size
                        total=Signal::derive(move || self.matches.read().len())
                    />
                    <Show when=move || self.matches.read().is_empty()>
                        <span class="muted">"No channel has that name or number."</span>
                    </Show>
                </div>
            }
        })
    }
}

#[component]
pub fn Channels(study: Study) -> impl IntoView {
    let survey = study.survey.get_value();
    let (rows, measure) = (Listing::new(study, MAP_CHANNELS), RwSignal::new(Measure::FTest));
    let relevance = study.fetched(
        move || Some(Relevance { channels: rows.page()?, measure: measure.get() }),
        figures::relevance,
    );
    let (panels, centre) = (Listing::new(study, PROTOTYPE_CHANNELS), RwSignal::new(survey.prototype));
    let prototypes = study.fetched(
        move || Some(Portray { channels: panels.page()?, prototype: centre.get() }),
        figures::prototypes,
    );
    let hidden: Vec<usize> = figures::crowded_out(survey.classes.len()).into_iter().collect();
    let ranking = Signal::stored(shown(figures::ranking(&survey)));
    view! {
        {section(
            Picture::Relevance,
            pick("Measure", measure, MEASURES),
            view! {
                {rows.controls()}
                <Chart name=study.name(Picture::Relevance) figure=relevance />
            }
                .into_any(),
        )}
        {section(
            Picture::Prototypes,
            pick("Line", centre, CENTRES),
            view! {
                {panels.controls()}
                <Chart name=study.name(Picture::Prototypes) figure=prototypes hidden />
            }
                .into_any(),
        )}
        {(survey.channels.len() > 1)
            .then(|| section(
                Picture::Ranking,
                ().into_any(),
                view! { <Chart name=study.name(Picture::Ranking) figure=ranking /> }.into_any(),
            ))}
    }
}
