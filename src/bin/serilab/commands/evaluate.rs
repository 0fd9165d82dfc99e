//! `serilab evaluate`.

use std::path::PathBuf;

use serde_json::json;
use serilab::{Error, Evaluate, Evaluation, GroupScore, Result, SPECS, block_on};
use serilab_core::text::{duration, percent, shortened};

use crate::inputs::Tables;
use crate::options::Common;
use crate::output::{self, Report, merged, row, table};
use crate::training::{SaveSettings, Training};

/// A confusion matrix with more classes is wider than a terminal; the JSON always has it.
const MOST_CONFUSION_COLUMNS: usize = 26;

#[derive(clap::Args)]
pub struct Arguments {
    /// The training file, a folder or zip of recordings, or one with _TRAIN and _TEST files
    train: PathBuf,
    /// The test file [default: cross-validate]
    test: Option<PathBuf>,
    #[command(flatten)]
    training: Training,
    /// The number of folds when there is no test file [default: 5]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..))]
    folds: Option<u32>,
    /// Makes each group a fold of its own
    #[arg(long, conflicts_with_all = ["folds", "test"])]
    leave_one_group_out: bool,
    #[command(flatten)]
    save: SaveSettings,
    #[command(flatten)]
    tables: Tables,
}

pub fn run(arguments: &Arguments, common: &Common) -> Result<Report> {
    let Arguments { train, test, training, folds, leave_one_group_out, save, tables } = arguments;
    let order = training.order(common, SPECS[0].id)?;
    let problem = tables.pair(train, test.as_deref(), common)?;
    let folds = match problem.data.groups().map_or(0, |groups| groups.names().len() as u32) {
        _ if !leave_one_group_out => folds.or(order.file.folds).unwrap_or(Evaluate::DEFAULT_FOLDS as u32),
        0 | 1 => {
            let fix = "Choose the column that holds the subjects (--group COLUMN).";
            return Err(
                Error::new("there are no groups to leave out in turn", fix).in_file(&problem.data.name)
            );
        }
        groups => groups,
    };
    let request = Evaluate { folds: folds as usize, ..Evaluate::new(order.recipe.clone()) };
    save.write(&order, Some(folds), &[train, test.as_ref().unwrap_or(train)])?;
    let fits = request.fits(problem.test.is_some());
    let (evaluation, _) =
        order.train(fits, &problem, |job| block_on(request.after(&order.earlier, &problem, job)))?;
    output::notes(&evaluation.notes);
    let about = json!({
        "model": evaluation.recipe.method,
        "settings": evaluation.recipe.settings,
        "seed": evaluation.seed,
        "protocol": evaluation.protocol,
        "fit_seconds": evaluation.fit_seconds,
        "predict_seconds": evaluation.predict_seconds,
        "notes": evaluation.notes,
        "histories": evaluation.histories,
        "partial": evaluation.partial,
        "device": evaluation.device,
        "members": evaluation.members,
        "mix": evaluation.mix,
        "groups": evaluation.groups,
        "duplicates": evaluation.duplicates,
        "calibration_error": evaluation.calibration_error(),
    });
    Ok(Report { text: text(&evaluation), json: merged(&evaluation.scores, about) })
}

fn text(evaluation: &Evaluation) -> String {
    let scores = &evaluation.scores;
    let (low, high) = scores.accuracy_interval;
    let times = format!(
        "{} to fit, {} to predict{}",
        duration(evaluation.fit_seconds),
        duration(evaluation.predict_seconds),
        evaluation.device.as_ref().map(|device| format!(", on the {device}")).unwrap_or_default()
    );
    let mut headline = [
        row![
            "accuracy",
            format!("{} (95% interval {} to {})", percent(scores.accuracy), percent(low), percent(high))
        ],
        row!["majority baseline", percent(scores.majority_baseline)],
        row!["balanced accuracy", percent(scores.balanced_accuracy)],
        row!["log loss", format!("{:.3}", scores.log_loss)],
        row!["time", times],
    ];
    if scores.is_uneven() {
        headline[..3].rotate_right(1);
    }
    let shown = if scores.per_class.len() <= MOST_CONFUSION_COLUMNS { scores.per_class.len() } else { 0 };
    let mut headings = row!["class", "cases", "precision", "recall", "F1"];
    headings
        .extend(scores.per_class[..shown].iter().map(|class| format!("→{}", shortened(&class.class, 10))));
    let ratio = |value: Option<f64>| value.map_or("-".to_owned(), percent);
    let classes = scores.per_class.iter().zip(&scores.confusion).map(|(class, predicted)| {
        let mut cells =
            row![class.class, class.cases, ratio(class.precision), ratio(class.recall), ratio(class.f1)];
        cells.extend(predicted[..shown].iter().map(usize::to_string));
        cells
    });
    let classes = table(1, [headings].into_iter().chain(classes));
    let (method, mix) = (&evaluation.recipe.method, output::mix(&evaluation.mix));
    let group = |score: &GroupScore| row![score.group, score.cases, percent(score.accuracy)];
    let groups = [row!["group", "cases", "accuracy"]].into_iter().chain(evaluation.groups.iter().map(group));
    let groups =
        if evaluation.groups.len() > 1 { format!("\n\n{}", table(1, groups)) } else { String::new() };
    format!("{method} on {}\n\n{}\n\n{classes}{groups}{mix}", evaluation.basis(), table(2, headline))
}
