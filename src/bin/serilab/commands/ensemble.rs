//! `serilab ensemble`.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use serilab::archive::Archive;
use serilab::runs::{EnsembleRun, Finished};
use serilab::{Error, Result};
use serilab_core::text::{count, duration, percent};

use crate::inputs::Tables;
use crate::options::Common;
use crate::output::{self, Report, merged, row, table};
use crate::training::{Order, Training};

#[derive(clap::Args)]
pub struct Arguments {
    /// The data sets, by name
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    datasets: Vec<String>,
    /// The archive's folder [default: UCR_ARCHIVE_ROOT, or else in your cache folder]
    #[arg(long, value_name = "FOLDER")]
    data: Option<PathBuf>,
    /// Gets a folder for the method, and in that one for each data set [default: runs]
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    #[command(flatten)]
    training: Training,
}

pub fn run(arguments: &Arguments, common: &Common) -> Result<Report> {
    let mut order = arguments.training.order(common, "lite-diverse")?;
    let names = if arguments.datasets.is_empty() { &order.file.datasets } else { &arguments.datasets };
    if names.is_empty() {
        return Err(Error::new("no data set is named", "Name some, as in --datasets Coffee,ECGFiveDays."));
    }
    let archive = Archive::find(arguments.data.clone().or(order.file.data.clone()))?;
    let sources = names.iter().map(|name| archive.locate(name.trim())).collect::<Result<Vec<_>>>()?;
    let out =
        arguments.out.clone().or(order.file.out.clone()).unwrap_or("runs".into()).join(&order.recipe.method);
    order.file.data = Some(archive.root);

    let (mut runs, mut failures) = (Vec::new(), Vec::new());
    for source in &sources {
        let name = source.file_name().unwrap_or_default().to_string_lossy().into_owned();
        match train(&order, source, (&name, out.join(&name))) {
            Ok(finished) => runs.push((name, finished)),
            Err(error) if sources.len() == 1 => return Err(error),
            // The other data sets may take hours, and should not wait for someone to notice.
            Err(error) => output::tell("error", &format!("{}: {error}", failures.push_mut(name))),
        }
        if runs.last().is_some_and(|(_, run)| run.evaluation.partial) {
            break;
        }
    }
    let report = Report {
        text: text(&runs, &out),
        json: json!({ "out": out.to_string_lossy(), "runs": runs.iter().map(entry).collect::<Vec<_>>() }),
    };
    if failures.is_empty() {
        return Ok(report);
    }
    report.print(common.json)?;
    let problem = format!("{} failed ({})", count(failures.len(), "data set"), failures.join(", "));
    Err(Error::new(problem, "Mend what is reported above. The same command then skips what is done."))
}

fn train(order: &Order, source: &Path, (name, folder): (&str, PathBuf)) -> Result<Finished> {
    let (problem, mut origin) = (Tables::default().problem(source, &order.common)?, order.file.clone());
    origin.datasets = vec![name.to_owned()];
    let run =
        EnsembleRun { recipe: &order.recipe, earlier: &order.earlier, problem: &problem, folder, origin };
    if let Some(finished) = run.finished(order.common.seed())? {
        output::tell("note", &format!("{name} is already done."));
        return Ok(finished);
    }
    let finished = order.train(1, &problem, |job| run.run(&job.clone().stage(name)))?;
    output::notes(&finished.evaluation.notes);
    Ok(finished)
}

fn entry((name, Finished { evaluation, seconds, .. }): &(String, Finished)) -> Value {
    let about = json!({ "dataset": name, "accuracy": evaluation.scores.accuracy, "seconds": seconds, "partial": evaluation.partial });
    merged(&evaluation.members, about)
}

fn text(runs: &[(String, Finished)], out: &Path) -> String {
    let most = runs.iter().map(|(_, run)| run.evaluation.members.together.len()).max().unwrap_or(0);
    let headings = [
        row!["data set"],
        (1..=most).map(|size| count(size, "member")).collect(),
        row!["similarity", "time"],
    ];
    let rows = runs.iter().map(|(name, Finished { evaluation, .. })| {
        let members = &evaluation.members;
        let accuracies =
            (0..most).map(|index| members.together.get(index).copied().map_or("-".to_owned(), percent));
        let similarity = members
            .mean_similarity(members.together.len())
            .map_or("-".to_owned(), |mean| format!("{mean:.3}"));
        [row![name], accuracies.collect(), row![similarity, duration(evaluation.fit_seconds)]].concat()
    });
    format!(
        "Test accuracy\n\n{}\n\nThe runs are in {}",
        table(1, [headings.concat()].into_iter().chain(rows)),
        out.display()
    )
}
