//! `serilab report`.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};
use serilab::archive::Archive;
use serilab::benchmark::Folder;
use serilab::comparison::{Comparison, Gatherer, Measures, PUBLISHED_SUFFIX, Results, Standing};
use serilab::fetch::catalogue;
use serilab::{Diagnose, Error, Result, Sheet, files, formats};
use serilab_core::text::{count, quoted};

use crate::options::Common;
use crate::output::{self, Report, table};

#[derive(clap::Args)]
pub struct Arguments {
    /// Folders or zips of results in tsml-eval's format, and CSV tables of published accuracies
    #[arg(required = true, value_name = "RESULTS")]
    sources: Vec<PathBuf>,
    /// Where to write the report [default: `report` in the first folder, if `bench` made that]
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// Only these methods
    #[arg(long, value_name = "M,N", value_delimiter = ',')]
    models: Vec<String>,
    /// Only these data sets or lists
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    datasets: Vec<String>,
    /// The archive's folder, for accuracy against the diagnostics [default: as for `bench`, if it exists]
    #[arg(long, value_name = "FOLDER")]
    data: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, common: &Common) -> Result<Report> {
    let mut results = gather(&arguments.sources)?;
    keep(&mut results, &arguments.models, &catalogue::expand(&arguments.datasets))?;
    let first = &arguments.sources[0];
    let out = arguments
        .out
        .clone()
        .or_else(|| (first.is_dir() && Folder(first.clone()).is_own()).then(|| first.join("report")));
    let archive = Archive::find(arguments.data.clone());
    let mut comparison = Comparison::new(&results)?;
    if let Some(archive) =
        if arguments.data.is_some() { Some(archive?) } else { archive.ok().filter(|_| out.is_some()) }
    {
        for (name, _) in &comparison.rows {
            if comparison.measures.0.contains_key(name) || archive.locate(name).is_err() {
                continue;
            }
            let problem = files::problem(&archive.locate(name)?, &common.columns());
            match problem.and_then(|problem| common.run(Diagnose::default(), &problem)) {
                Ok(diagnosis) => comparison.measures.add(name, &diagnosis),
                Err(error) => comparison.notes.push(format!("{name} has no diagnostics: {}.", error.problem)),
            }
        }
    }
    present("Benchmark", &comparison, &comparison.sheets(), out.as_deref())
}

pub fn gather(sources: &[PathBuf]) -> Result<Results> {
    let (mut gatherer, mut failures) = (Gatherer::new(formats::any_encoding), Vec::new());
    for source in sources {
        match source.is_dir() {
            true => failures.extend(Folder(source.clone()).gather(&mut gatherer)?),
            false => gatherer.add(&files::read(source)?)?,
        }
    }
    let mut results = gatherer.finish();
    if results.cells.is_empty() {
        let fix = "Name the folder that `bench` wrote to. Name a published table by its own file.";
        return Err(Error::new("it holds no results", fix).in_file(&sources[0].display().to_string()));
    }
    results
        .notes
        .extend((!failures.is_empty()).then(|| {
            format!("{} failed. The folders named Failures say why.", count(failures.len(), "run"))
        }));
    Ok(results)
}

/// An empty list keeps everything. A method's name also stands for the published method of that name.
pub fn keep(results: &mut Results, methods: &[String], datasets: &[String]) -> Result<()> {
    let is = |wanted: &String, name: &str| {
        [name, name.trim_end_matches(PUBLISHED_SUFFIX)]
            .iter()
            .any(|name| name.eq_ignore_ascii_case(wanted.trim()))
    };
    if let Some(unknown) = methods.iter().find(|wanted| !results.cells.keys().any(|name| is(wanted, name))) {
        let known = results.cells.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
        return Err(Error::new(
            format!("there are no results of {}", quoted(unknown)),
            format!("There are some of {known}."),
        ));
    }
    let is_wanted =
        |list: &[String], name: &str| list.is_empty() || list.iter().any(|wanted| is(wanted, name));
    results.cells.retain(|name, _| is_wanted(methods, name));
    results.cells.values_mut().for_each(|cells| cells.retain(|name, _| is_wanted(datasets, name)));
    Ok(())
}

/// Writes the files, and gives the same for the terminal.
pub fn present(title: &str, comparison: &Comparison, sheets: &[Sheet], out: Option<&Path>) -> Result<Report> {
    if let Some(out) = out {
        let measures = (!comparison.measures.0.is_empty())
            .then(|| (Measures::FILE.to_owned(), comparison.measures.csv()));
        comparison
            .files(title, sheets)
            .into_iter()
            .chain(measures)
            .try_for_each(|(name, text)| files::write(&out.join(name), text.as_bytes()))?;
    }
    output::notes(&comparison.notes);
    let shown = |sheet: &Sheet| {
        format!(
            "{}\n{}\n\n{}",
            sheet.title,
            sheet.caption.replace("Bold", "Starred"),
            table(1, sheet.cells(&str::to_owned, ["*", ""]))
        )
    };
    let last = out
        .map_or("For files with these tables and the figures, add --out FOLDER.".to_owned(), |out| {
            format!("The report is {}", out.join("report.html").display())
        });
    let text: Vec<String> = sheets.iter().map(shown).chain(comparison.summary()).chain([last]).collect();
    Ok(Report { text: text.join("\n\n"), json: json(comparison, out) })
}

fn json(comparison: &Comparison, out: Option<&Path>) -> Value {
    let name = |method: usize| &comparison.methods[method].name;
    let by_method = |value: fn(&Standing) -> Option<f64>| {
        comparison
            .methods
            .iter()
            .map(|method| (method.name.clone(), json!(value(method))))
            .collect::<Map<_, _>>()
    };
    let pairs = comparison.pairs.iter().map(|pair| {
        let [wins, ties, losses] = pair.record;
        json!({ "methods": pair.methods.map(name), "wins": wins, "ties": ties, "losses": losses, "p": pair.p, "holm_p": pair.adjusted_p })
    });
    let accuracy = comparison.rows.iter().map(|(dataset, cells)| {
        let cells =
            cells.iter().enumerate().filter_map(|(method, cell)| Some((name(method), cell.as_ref()?.runs())));
        (
            dataset.clone(),
            Value::Object(
                cells
                    .map(|(name, runs)| {
                        (name.clone(), json!({ "mean": runs.mean, "sd": runs.deviation, "runs": runs.count }))
                    })
                    .collect(),
            ),
        )
    });
    json!({
        "mean_accuracy": by_method(|method| Some(method.mean_accuracy)),
        "mean_rank": by_method(|method| Some(method.mean_rank)),
        "seconds": by_method(|method| method.seconds),
        "datasets": comparison.complete.iter().map(|&row| &comparison.rows[row].0).collect::<Vec<_>>(),
        "accuracy": accuracy.collect::<Map<_, _>>(),
        "pairs": pairs.collect::<Vec<_>>(),
        "friedman": comparison.friedman.map(|(statistic, p)| json!({ "statistic": statistic, "p": p })),
        "cliques": comparison.cliques.iter().map(|clique| clique.clone().map(name).collect()).collect::<Vec<Vec<_>>>(),
        "notes": comparison.notes,
        "out": out.map(Path::to_string_lossy),
    })
}
