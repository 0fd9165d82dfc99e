//! The pictures of cases and classes, which need the whole diagnosis.

use std::sync::Arc;

use leptos::prelude::*;
use serilab_analysis::pooled::closest;
use serilab_analysis::probes::Aspect;
use serilab_engine::figures::{self, Distance, SHIFT_CLASSES};
use serilab_engine::{Align, Diagnosis, Picture, Portray};

use super::{Study, pick, section, shown};
use crate::parts::{Cases, Chart, Choice, Pager, class_name};

const ASPECTS: &[(Aspect, &str)] =
    &[(Aspect::Values, "Values, step by step"), (Aspect::Character, "Level, amplitude, roughness, pace")];
const DISTANCES: &[(Distance, &str)] = &[
    (Distance::ChannelsApart, "Euclidean, channels apart"),
    (Distance::Euclidean, "Euclidean, pooled"),
    (Distance::Dtw, "DTW, pooled"),
];
const ODD_CASES_LISTED: usize = 8;

#[component]
pub fn Classes(study: Study, diagnosis: Arc<Diagnosis>) -> impl IntoView {
    let confusion =
        Signal::stored(shown(figures::confusion(&diagnosis.survey.classes, &diagnosis.probes[0].confusion)));
    let (classes, distance) = (diagnosis.survey.classes.len(), RwSignal::new(Distance::ChannelsApart));
    let (pair, stored) =
        (RwSignal::new(closest(&diagnosis.pooled.dtw).0), StoredValue::new(diagnosis.clone()));
    let distances = Signal::derive(move || shown(figures::distances(&stored.read_value(), distance.get())));
    let on_pick = Callback::new(move |cell: usize| {
        pair.set((cell / classes, cell % classes));
        crate::browser::jump_to(Picture::Alignment.about().0);
    });
    let alignment =
        study.fetched(move || Some(Align::new(&stored.read_value().pooled, pair.get())), figures::alignment);
    let sides = view! {
        {numbered(
            "Upper",
            diagnosis.survey.classes.iter().cloned().enumerate(),
            move || pair.get().0,
            move |class| pair.write().0 = class,
        )}
        {numbered(
            "Lower",
            diagnosis.survey.classes.iter().cloned().enumerate(),
            move || pair.get().1,
            move |class| pair.write().1 = class,
        )}
    };
    let is_wide = classes > 10;
    view! {
        {case_map(study, diagnosis.clone())}
        <div class="pair" class:stacked=is_wide>
            {section(
                Picture::Confusion,
                ().into_any(),
                view! { <Chart name=study.name(Picture::Confusion) figure=confusion /> }.into_any(),
            )}
            {section(
                Picture::Distances,
                pick("Distance", distance, DISTANCES),
                view! { <Chart name=study.name(Picture::Distances) figure=distances on_pick /> }.into_any(),
            )}
        </div>
        {section(
            Picture::Alignment,
            sides.into_any(),
            view! { <Chart name=study.name(Picture::Alignment) figure=alignment /> }.into_any(),
        )}
        {shift(study, diagnosis)}
    }
}

/// A choice among named indices.
fn numbered(
    label: &'static str,
    names: impl Iterator<Item = (usize, String)>,
    get: impl Fn() -> usize + Send + Sync + 'static,
    set: impl Fn(usize) + Send + Sync + 'static,
) -> AnyView {
    let options: Vec<_> = names.map(|(index, name)| (index.to_string(), name)).collect();
    let on_choose = Callback::new(move |index: String| index.parse().into_iter().for_each(&set));
    view! { <Choice label options value=Signal::derive(move || get().to_string()) on_choose /> }.into_any()
}

fn case_map(study: Study, diagnosis: Arc<Diagnosis>) -> impl IntoView {
    let (aspect, in_test, case) =
        (RwSignal::new(diagnosis.telling_aspect()), RwSignal::new(None::<bool>), RwSignal::new(None));
    let diagnosis = StoredValue::new(diagnosis);
    let figure = Signal::derive(move || shown(figures::case_map(&diagnosis.read_value(), aspect.get())));
    let open = move |is_test, index| {
        case.set(Some(index));
        in_test.set(Some(is_test));
    };
    let on_pick = Callback::new(move |dot: usize| {
        let picked = diagnosis.read_value().maps.cases[dot];
        open(picked.is_test, picked.case);
    });
    let odd = |outlier: &serilab_analysis::outliers::Outlier| {
        let (index, class) =
            (outlier.case, class_name(outlier.class, &study.survey.read_value().classes[outlier.class]));
        view! {
            <button class="switch" on:click=move |_| open(false, index)>
                {format!("Odd case {index}:")}
                {class}
            </button>
        }
    };
    let odd = diagnosis.read_value().outliers.iter().take(ODD_CASES_LISTED).map(odd).collect_view();
    let opened = move || {
        let (set, is_test) = (study.set.get_value(), in_test.get()?);
        let (classes, file) = (set.classes(), set.test.filter(|_| is_test).unwrap_or(set.data));
        let title =
            move || format!("{} case {}", if is_test { "Test" } else { "Training" }, case.get().unwrap_or(0));
        let holder = NodeRef::<leptos::html::Div>::new();
        holder.on_load(|heading| crate::browser::reveal(&heading));
        Some(view! {
            <div class="opened" node_ref=holder>
                <div class="heading">
                    <h2>{title}</h2>
                    <button class="quiet" on:click=move |_| in_test.set(None)>
                        "Close"
                    </button>
                </div>
                <Cases file classes case />
            </div>
        })
    };
    let content = view! {
        <Chart name=study.name(Picture::Map) figure on_pick />
        <div class="legend">{odd}</div>
        {opened}
    };
    section(Picture::Map, pick("Compare by", aspect, ASPECTS), content.into_any())
}

fn shift(study: Study, diagnosis: Arc<Diagnosis>) -> Option<impl IntoView> {
    let (order, survey) = (diagnosis.shift.as_ref()?.classes_by_size(), study.survey.get_value());
    let (channel, first, total, prototype) =
        (RwSignal::new(survey.order[0]), RwSignal::new(0), order.len(), survey.prototype);
    let request = move || {
        first.track();
        Some(Portray { channels: vec![channel.get()], prototype })
    };
    let figure = study.fetched(request, move |_, portraits| {
        let first = first.try_get_untracked().unwrap_or(0);
        figures::shift(&diagnosis, portraits, &order[first..total.min(first + SHIFT_CLASSES)])
    });
    let names = survey.order.iter().map(|&channel| (channel, survey.channels[channel].name.clone()));
    let controls = view! {
        <Pager noun="Classes" first size=SHIFT_CLASSES total />
        {(survey.channels.len() > 1)
            .then(|| numbered("Channel", names, move || channel.get(), move |chosen| channel.set(chosen)))}
    };
    Some(section(
        Picture::Shift,
        controls.into_any(),
        view! { <Chart name=study.name(Picture::Shift) figure /> }.into_any(),
    ))
}
