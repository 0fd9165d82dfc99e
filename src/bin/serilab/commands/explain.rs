//! `serilab explain`.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};
use serilab::explain::{
    self, Exhibit, ExplainCase, ExplainFile, FewerChannels, Importance, MapCases, Reasons, Summed,
};
use serilab::files::{self, Destination};
use serilab::formats::Name;
use serilab::{Dataset, Evaluate, ModelCard, Problem, Result, figures};
use serilab_core::text::{count, percent, quoted};

use crate::inputs::Tables;
use crate::options::Common;
use crate::output::{self, Report, merged, row, table};

const LISTED: usize = 12;

#[derive(clap::Args)]
pub struct Arguments {
    /// A model saved by `serilab fit` or by the page
    model: PathBuf,
    /// The cases whose labels to explain
    file: PathBuf,
    /// Explains one case, numbered from 0, instead of the file; may be repeated
    #[arg(long, value_name = "N")]
    case: Vec<usize>,
    /// Of a file with more cases, this many are explained [default: 200, or 50 for a network]
    #[arg(long, value_name = "N", conflicts_with = "case")]
    most_cases: Option<usize>,
    /// What the model learned from, in which to find the cases most like each --case
    #[arg(long, value_name = "FILE")]
    train: Option<PathBuf>,
    /// Cross-validates on --train, to find mislabelled cases and channels that can go
    #[arg(long, requires = "train")]
    review: bool,
    /// Also write a report with the pictures, as one HTML file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    tables: Tables,
}

pub fn run(arguments: &Arguments, common: &Common) -> Result<Report> {
    let Arguments { model: path, file, case: cases, most_cases, train, review, out, tables } = arguments;
    let serilab::formats::File { name, bytes: model } = files::read(path)?;
    let card = serilab::ModelCard::read(&model).map_err(|error| error.in_file(&name))?;
    let inputs: Vec<&Path> = [path, file].into_iter().chain(train).map(PathBuf::as_path).collect();
    let destination = out.as_ref().map(|out| Destination::new(out, &inputs)).transpose()?;
    let data = tables.held_out(file, card.choices(), common)?;
    let train = train
        .as_ref()
        .map(|train| tables.open(train, card.choices(), common))
        .transpose()?
        .map(|problem| problem.data);
    let problem =
        train.clone().map_or(data.clone().into(), |train| Problem { data: train, test: Some(data) });

    let (mut exhibits, mut report) = (Vec::new(), Report { text: String::new(), json: json!({}) });
    for &case in cases {
        let reasons = common.run(ExplainCase { model: model.clone(), case }, &problem)?;
        add_case(&mut report, &reasons, exhibits.push_mut(figures::reasons(&reasons)));
    }
    let chosen = problem.test.as_ref().unwrap_or(&problem.data);
    let summed = if cases.is_empty() { chosen.clone() } else { chosen.select(cases) };
    let importance = common.run(
        ExplainFile {
            model: model.clone(),
            most_cases: most_cases.unwrap_or(ExplainFile::usual_cases(&card.recipe)),
        },
        &summed.clone().into(),
    )?;
    if importance.overall.cases < summed.len() {
        let part = count(importance.overall.cases, "case");
        output::tell("note", &format!("Explained {part}, spread through the file (--most-cases)."));
    }
    add_importance(&mut report, &importance);
    if cases.is_empty() {
        let classes = (0..importance.by_class.len().min(LISTED)).map(Some);
        exhibits
            .extend([None].into_iter().chain(classes).map(|class| figures::importance(&importance, class)));
    }
    if let Some(train) = train.filter(|_| *review) {
        exhibits.extend(add_review(&mut report, &card, train, common)?);
    }
    if let Some(destination) = destination {
        exhibits.extend(figures::maps(&common.run(MapCases { model }, &problem)?, &card.classes));
        destination.write(explain::report(&Name::parse(&chosen.name).set, &card, &exhibits).as_bytes())?;
    }
    Ok(report)
}

fn add_case(report: &mut Report, reasons: &Reasons, Exhibit { title, caption, .. }: &Exhibit) {
    report.text += &format!("{title}. {caption}\n");
    let class = |class: usize| &reasons.classes[class];
    for &(case, own) in &reasons.nearest {
        report.text += &format!("Most alike of {}: training case {case}.\n", quoted(class(own)));
    }
    report.text.push('\n');
    let nearest: Vec<_> =
        reasons.nearest.iter().map(|&(case, own)| json!({ "case": case, "label": class(own) })).collect();
    let shown: Vec<_> = reasons
        .shown
        .iter()
        .map(|own| json!({ "channel": own.channel, "values": own.attribution }))
        .collect();
    let case = json!({
        "case": reasons.case,
        "label": class(reasons.class),
        "probability": reasons.probability,
        "rival": class(reasons.rival),
        "unfamiliar": reasons.unfamiliar,
        "channel_importance": reasons.channel_importance,
        "attributions": shown,
        "nearest": nearest,
    });
    let earlier = report.json["cases"].as_array().cloned().unwrap_or_default();
    report.json["cases"] = earlier.into_iter().chain([case]).collect();
}

fn add_importance(report: &mut Report, importance: &Importance) {
    let numbers = |summed: &Summed| json!({ "explained": summed.cases, "channel_importance": summed.channel_importance, "time_importance": summed.time_importance });
    let by_class: Map<String, Value> =
        importance.by_class.iter().map(|(class, summed)| (class.clone(), numbers(summed))).collect();
    let about = json!({ "means": importance.means, "channels": importance.channels, "by_class": by_class });
    report.json = merged(&report.json, merged(&numbers(&importance.overall), about));

    let overall = &importance.overall;
    let channel = |&(channel, _): &(usize, _)| {
        row![importance.channels[channel], percent(overall.channel_importance[channel])]
    };
    let channels =
        [row!["channel", "evidence"]].into_iter().chain(overall.shown.iter().take(LISTED).map(channel));
    let class =
        |(name, own): (&str, &Summed)| row![name, importance.channels[own.shown[0].0], own.peak(), own.cases];
    let classes = importance
        .by_class
        .iter()
        .map(|(name, own)| (name.as_str(), own))
        .chain([("all", overall)])
        .map(class);
    let classes = [row!["label", "main channel", "main step", "cases"]].into_iter().chain(classes);
    report.text +=
        &format!("{}\n\n{}\n\n{}\n\n", table(1, channels), table(2, classes), importance.means.about());
}

fn add_review(
    report: &mut Report,
    card: &ModelCard,
    train: Dataset,
    common: &Common,
) -> Result<Vec<Exhibit>> {
    let (problem, request) = (Problem::from(train), || Evaluate::new(card.recipe.clone()));
    let evaluation = common.run(request(), &problem)?.evaluation;
    let (classes, suspects) = (evaluation.scores.classes(), evaluation.suspects());
    report.text += &format!("Probably mislabelled: {}.\n", count(suspects.len(), "training case"));
    let (mut rows, mut listed) = (vec![row!["labelled", "looks like", "case", "probability"]], Vec::new());
    for suspect in &suspects {
        let (given, likely) = (&classes[suspect.truth], &classes[suspect.predicted]);
        rows.push(row![given, likely, suspect.case, percent(suspect.confidence)]);
        listed.push(json!({ "case": suspect.case, "given": given, "label": likely, "probability": suspect.confidence }));
    }
    report.text.extend((!suspects.is_empty()).then(|| table(2, rows) + "\n"));
    report.json["suspects"] = listed.into();
    let mut exhibits = vec![figures::reliability(&evaluation)];
    if card.channels > 1 {
        let curve = common.run(FewerChannels(request()), &problem)?;
        report.text += &format!("\n{}", exhibits.push_mut(figures::fewer_channels(&curve)).caption);
        let points: Vec<_> =
            curve.points.iter().map(|point| json!({ "kept": point.0, "accuracy": point.1 })).collect();
        report.json["fewer_channels"] = json!({ "order": curve.order, "accuracy": points });
    }
    Ok(exhibits)
}
