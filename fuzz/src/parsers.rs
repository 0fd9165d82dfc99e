//! Each parser, with the first use of what it gives. Any error is fine.

use serilab::comparison::{Comparison, Gatherer};
use serilab::formats::choices::{Length, Shape};
use serilab::formats::{self, Choices, File, Format, Input, stored};
use serilab::import::Live;
use serilab::settings::Settings;
use serilab::{Dataset, Job, Labels, Layout, Model, Recipe, Series, Summary, block_on, files};

pub fn archive(bytes: &[u8]) {
    let Ok(data) = formats::read("data", bytes, &Default::default()) else { return };
    Summary::of(&data);
    for text in [Format::Ts, Format::Arff].into_iter().flat_map(|format| format.write(&data)) {
        _ = formats::read("data", text.as_bytes(), &Default::default());
    }
}

/// The first byte makes the user's choices. The rest is read as a file, and as a stream.
pub fn table(bytes: &[u8]) {
    let Some((&flags, text)) = bytes.split_first() else { return };
    let pick = |shift: u8| usize::from(flags >> shift & 3);
    let mut choices = Choices {
        window: [None, Some(Length::Steps(4)), Some(Length::Seconds(0.5)), Some(Length::Whole)][pick(0)],
        rate: [None, None, Some(0.5), Some(10.0)][pick(2)],
        layout: [None, None, Some(Layout::Wide), Some(Layout::Long)][pick(4)],
        ..Choices::default()
    };
    let inputs = [Input::of_bytes("table.csv", text)];
    _ = serilab::import::preview(&inputs, &choices, &Job::new(0));
    if let Ok(problem) = files::open("table.csv", &inputs, &choices, &Job::new(0)) {
        Summary::of(&problem.data);
        choices.like = problem.data.reading.filter(|_| pick(6) > 1);
    }
    choices.shape = Some(Shape { channels: 2, usual_steps: 4, most_steps: 4 });
    let Ok(mut live) = Live::new("stream", choices) else { return };
    let lines: Vec<&[u8]> = text.split_inclusive(|&byte| byte == b'\n').collect();
    let fed = lines.chunks(9).try_for_each(|lines| live.push(&lines.concat(), false).map(drop));
    _ = fed.and_then(|()| live.push(&[], true));
}

/// Arrays one after another, with a mark between them: values, labels and groups.
pub fn array(bytes: &[u8]) {
    let arrays =
        ["X.npy", "y.npy", "groups.npy"].into_iter().zip(bytes.split(|&byte| byte == crate::seeds::MARK));
    let inputs: Vec<Input> = arrays.map(|(name, bytes)| Input::of_bytes(name, bytes)).collect();
    _ = files::open("X.npy", &inputs, &Choices::default(), &Job::new(0))
        .map(|problem| Summary::of(&problem.data));
}

pub fn model(bytes: &[u8]) {
    let Ok(model) = Model::load(bytes) else { return };
    let series = Series::from_fn([2, model.card().channels, 12], |case, channel, step| {
        (case + channel * step % 5) as f32
    });
    let data = Dataset::new("cases", series, Labels::new([None::<String>, None]));
    model.card().choices();
    _ = block_on(model.predict(&data, &Job::new(0)));
}

/// An exported workspace, or one of its data sets.
pub fn workspace(bytes: &[u8]) {
    let records = formats::workspace::records(&Input::of_bytes("saved.serilab", bytes)).unwrap_or_default();
    let blobs = records.into_iter().map(|(_, span)| &bytes[span.start as usize..span.end as usize]);
    for data in blobs.chain([bytes]).flat_map(stored::unpack) {
        Summary::of(&data);
        serilab::Apart::for_scoring(&data.labelled(), 5);
    }
}

/// The same text as a run's result, a published table, a benchmark's measures and a settings file.
pub fn results_and_settings(bytes: &[u8]) {
    let file = |name: &str| File { name: name.to_owned(), bytes: bytes.to_vec() };
    let mut gatherer = Gatherer::new(formats::any_encoding);
    for name in [&formats::tsml::path("rocket", "Waves", 0), "published.csv", "diagnostics.csv"] {
        _ = gatherer.add(&file(name));
    }
    _ = Comparison::new(&gatherer.finish());
    _ = Settings::parse(&file("settings.yaml"))
        .and_then(|settings| settings.apply(Recipe::new("lite-diverse")));
}
