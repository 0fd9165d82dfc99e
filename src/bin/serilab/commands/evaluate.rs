//! `serilab evaluate`.

use std::path::PathBuf;

use serde_json::json;
use serilab::{Evaluate, Evaluation, Result, SPECS, block_on};
use serilab_core::text::{duration, percent, shortened};

use crate::inputs;
use crate::options::Common;
use crate::output::{self, Report, merged, row, table};
use crate::training::{SaveSettings, Training};

/// A confusion matrix with more classes is wider than a terminal; the JSON always has it.
const MOST_CONFUSION_COLUMNS: usize = 26;

#[derive(clap::Args)]
pub struct Arguments {
    /// The training file, or a zip or folder with _TRAIN and _TEST files
    train: PathBuf,
    /// The test file [default: cross-validate]
    test: Option<PathBuf>,
    #[command(flatten)]
    training: Training,
    /// The number of folds when there is no test file [default: 5]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..))]
    folds: Option<u32>,
    #[command(flatten)]
    save: SaveSettings,
}

pub fn run(Arguments { train, test, training, folds, save }: &Arguments, common: &Common) -> Result<Report> {
    let order = training.order(common, SPECS[0].id)?;
    let folds = folds.or(order.file.folds).unwrap_or(Evaluate::DEFAULT_FOLDS as u32);
    let request = Evaluate { folds: folds as usize, ..Evaluate::new(order.recipe.clone()) };
    let problem = inputs::pair(train, test.as_deref(), &common.columns())?;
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
    let headline = [
        row![
            "accuracy",
            format!("{} (95% interval {} to {})", percent(scores.accuracy), percent(low), percent(high))
        ],
        row!["majority baseline", percent(scores.majority_baseline)],
        row!["balanced accuracy", percent(scores.balanced_accuracy)],
        row!["log loss", format!("{:.3}", scores.log_loss)],
        row!["time", times],
    ];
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
    format!("{method} on {}\n\n{}\n\n{classes}{mix}", evaluation.basis(), table(2, headline))
}
