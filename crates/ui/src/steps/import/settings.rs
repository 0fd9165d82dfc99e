//! The choices that are about the whole table.

use leptos::prelude::*;
use serilab_core::Layout;
use serilab_core::text::{capitalised, number};
use serilab_formats::Choices;
use serilab_formats::choices::{self, Length, TIME_UNITS};
use serilab_formats::decimals::Mark;

use crate::parts::Choice;
use crate::state::page;

const LAYOUTS: [Layout; 4] = [Layout::Wide, Layout::Long, Layout::Recordings, Layout::Continuous];

/// A title, the options, and what choosing one does. `None` leaves it to a guess.
struct List(&'static str, &'static [&'static str], fn(&mut Choices, Option<usize>));

const LAYOUT: List = List(
    "Layout",
    &["A row per case", "A row per step, by case", "A file per case", "Continuous"],
    |choices, chosen| choices.layout = chosen.map(|index| LAYOUTS[index]),
);
const OVERLAP: List = List("Overlap", &["None", "25%", "50%", "75%"], |choices, chosen| {
    choices.overlap = chosen.map(|quarters| quarters as f64 / 4.0);
});
static SPELLINGS: [List; 4] = [
    List(
        "Unit of time",
        &["Nanoseconds", "Microseconds", "Milliseconds", "Seconds", "Minutes", "Hours", "Days"],
        |choices, chosen| {
            choices.time_unit = chosen.map(|index| TIME_UNITS[index].1);
        },
    ),
    List("Decimal mark", &["Point: 1,234.5", "Comma: 1.234,5"], |choices, chosen| {
        choices.decimal = chosen.map(|index| [Mark::Point, Mark::Comma][index]);
    }),
    List("Dates", &["Day first", "Month first"], |choices, chosen| {
        choices.day_first = chosen.map(|index| index == 0)
    }),
    List("Axes of an array", &["Channels, then steps", "Steps, then channels"], |choices, chosen| {
        choices.steps_first = chosen.map(|index| index == 1);
    }),
];

pub fn view() -> AnyView {
    let page = page();
    let preview = move || page.import.preview.get();
    let reading = move || preview()?.outcome.as_ref().ok()?.0.reading.clone();
    let layout = move || {
        LAYOUTS.iter().position(|&layout| Some(layout) == preview().and_then(|preview| preview.layout))
    };
    let overlap = move || {
        reading()?
            .window
            .map(|window| (4.0 - 4.0 * window.stride as f64 / window.steps as f64).round().min(3.0) as usize)
    };
    let window = move || {
        reading().map(|reading| reading.window.map_or("none".to_owned(), |window| window.steps.to_string()))
    };
    let rate = move || {
        reading()?
            .interval
            .filter(|interval| interval.in_seconds)
            .map(|interval| number(1.0 / interval.length))
    };
    let set_window: Edit = |choices, text| {
        choices.window = (!text.is_empty()).then(|| text.parse::<Length>()).transpose()?;
        Ok(())
    };
    let set_rate: Edit = |choices, text| {
        choices.rate = (!text.is_empty()).then(|| choices::rate(text)).transpose()?;
        Ok(())
    };
    let sheets = Memo::new(move |_| {
        let sheets = preview().map(|preview| preview.sheets.clone()).unwrap_or_default();
        [(String::new(), "All".to_owned())]
            .into_iter()
            .chain(sheets.into_iter().map(|name| (name.clone(), name)))
            .collect::<Vec<_>>()
    });
    let sheet = Signal::derive(move || page.import.choices.read().sheet.clone().unwrap_or_default());
    let set_sheet = move |name: String| {
        page.change_import(&|choices| choices.sheet = Some(name.clone()).filter(|name| !name.is_empty()))
    };
    view! {
        <div class="settings">
            {list(&LAYOUT, Signal::derive(layout))}
            {text(
                "Window",
                "Steps such as 128, seconds such as 2.5s, or none.",
                Signal::derive(window),
                set_window,
            )} {list(&OVERLAP, Signal::derive(overlap))}
            {text(
                "Rate (Hz)",
                "To resample to, or that rows without times have.",
                Signal::derive(rate),
                set_rate,
            )} <div hidden=move || sheets.read().len() < 3>
                <Choice label="Sheet" options=sheets value=sheet on_choose=Callback::new(set_sheet) />
            </div>
        </div>
        <details open=move || {
            preview()
                .is_some_and(|preview| {
                    preview
                        .outcome
                        .as_ref()
                        .is_err_and(|error| error.fix.contains("(--d") || error.fix.contains("(--time-unit"))
                })
                .then_some("")
        }>
            <summary>"How times and numbers are written"</summary>
            <div class="settings">
                {SPELLINGS.iter().map(|spelling| list(spelling, Signal::stored(None))).collect_view()}
            </div>
        </details>
    }
    .into_any()
}

fn list(List(title, captions, set): &'static List, guess: Signal<Option<usize>>) -> AnyView {
    let page = page();
    let chosen = move || {
        let choices = page.import.choices.get();
        (0..captions.len()).find(|&index| {
            let mut same = choices.clone();
            set(&mut same, Some(index));
            same == choices
        })
    };
    let options = move || {
        let guessed = guess
            .get()
            .filter(|_| chosen().is_none())
            .map(|index| format!(": {}", captions[index].to_lowercase()));
        let own =
            captions.iter().enumerate().map(|(index, caption)| (index.to_string(), (*caption).to_owned()));
        [(String::new(), format!("Automatic{}", guessed.unwrap_or_default()))]
            .into_iter()
            .chain(own)
            .collect::<Vec<_>>()
    };
    let value = Signal::derive(move || chosen().map(|index| index.to_string()).unwrap_or_default());
    let choose =
        Callback::new(move |index: String| page.change_import(&|choices| set(choices, index.parse().ok())));
    view! {
        <div>
            <Choice label=title options=Signal::derive(options) value on_choose=choose />
        </div>
    }
    .into_any()
}

type Edit = fn(&mut Choices, &str) -> Result<(), &'static str>;

fn text(title: &'static str, help: &'static str, guess: Signal<Option<String>>, edit: Edit) -> AnyView {
    let (page, mistake) = (page(), RwSignal::new(None));
    let change = move |text: String| {
        mistake.set(edit(&mut Choices::default(), text.trim()).err());
        page.change_import(&|choices| _ = edit(choices, text.trim()));
    };
    view! {
        <div>
            <label class="choice">
                <span>{title}</span>
                <input
                    type="text"
                    placeholder=move || {
                        guess.get().map_or("Automatic".to_owned(), |guess| format!("Automatic: {guess}"))
                    }
                    on:change:target=move |event| change(event.target().value())
                />
            </label>
            <p class=move || {
                if mistake.get().is_some() { "wrong" } else { "muted" }
            }>
                {move || {
                    mistake.get().map_or(help.to_owned(), |mistake| format!("{}.", capitalised(mistake)))
                }}
            </p>
        </div>
    }
    .into_any()
}
