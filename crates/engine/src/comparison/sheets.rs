//! A comparison in words and tables.

use serilab_analysis::significance::{LEVEL, spearman};
use serilab_core::text::{count, duration, listed, number};

use super::{Cell, Comparison, DIAGNOSTICS, Pair};
use crate::{Entry, Sheet};

const NOTHING: &str = "–";

fn p_value(p: f64) -> String {
    if p < 0.001 { "< 0.001".to_owned() } else { format!("{p:.3}") }
}

fn or_nothing(text: Option<String>) -> Entry {
    text.unwrap_or(NOTHING.to_owned()).into()
}

impl Cell {
    /// In percent, such as `91.25 ± 0.40`.
    pub fn text(&self) -> String {
        let runs = self.runs();
        let deviation = if runs.count > 1 { Some(runs.deviation) } else { self.printed_deviation };
        format!(
            "{:.2}{}",
            100.0 * runs.mean,
            deviation.map(|deviation| format!(" ± {:.2}", 100.0 * deviation)).unwrap_or_default()
        )
    }
}

impl Comparison {
    /// What the tests come to, where there are any.
    pub fn summary(&self) -> Option<String> {
        let ((statistic, p), best) = (self.friedman?, &self.methods[0].name);
        let tied = listed(self.methods[1..self.leaders()].iter().map(|method| method.name.clone()));
        let verdict = match self.leaders() {
            _ if p >= LEVEL => "but the methods are not shown to differ".to_owned(),
            1 => "and is significantly better than every other".to_owned(),
            _ => format!("but is not significantly better than {tied}"),
        };
        let (sets, p) = (
            count(self.complete.len(), "data set"),
            format!("{}{}", if p < 0.001 { "" } else { "= " }, p_value(p)),
        );
        Some(format!(
            "On {sets}, {best} has the best mean rank, {verdict}. Friedman's test gives {statistic:.2} (p {p})."
        ))
    }

    /// How many methods, from the first, are not shown to be worse than it.
    fn leaders(&self) -> usize {
        self.cliques.first().filter(|clique| clique.start == 0).map_or(1, |clique| clique.end)
    }

    pub fn sheets(&self) -> Vec<Sheet> {
        let mut sheets = vec![self.standings(), self.accuracies(), self.pairings(), self.correlations()];
        sheets.retain(|sheet| !sheet.rows.is_empty());
        sheets
    }

    /// On a single data set the runs are the evidence, and on more the data sets are.
    pub fn standings(&self) -> Sheet {
        let only = (self.complete.len() == 1)
            .then(|| (&self.rows[self.complete[0]].1, self.against_best(self.complete[0])));
        let row = |(index, method): (usize, &super::Standing)| {
            let (accuracy, bold, middle, p) = match &only {
                Some((cells, p)) => {
                    let cell = cells[index].as_ref().expect("the row is complete");
                    (cell.text(), p[index].1, cell.trials.len().to_string(), p[index].0)
                }
                None => {
                    let p =
                        self.pairs.iter().find(|pair| pair.methods == [0, index]).map(|pair| pair.adjusted_p);
                    (
                        format!("{:.2}", 100.0 * method.mean_accuracy),
                        index < self.leaders(),
                        format!("{:.2}", method.mean_rank),
                        p,
                    )
                }
            };
            let memory = method.peak_memory_bytes.map(|bytes| format!("{:.0} MB", bytes / 1e6));
            let (p, time) = (p.map(p_value), method.seconds.map(duration));
            vec![
                (&method.name).into(),
                Entry { text: accuracy, bold },
                middle.into(),
                or_nothing(p),
                or_nothing(time),
                or_nothing(memory),
            ]
        };
        let (middle, caption) = match only {
            Some(_) => (
                "Runs",
                "Mean and deviation over runs. Bold is not shown to be worse than the best, by a t-test with Holm's correction at 5%. That covers the luck of the seed, and not that of these test cases.",
            ),
            None => (
                "Mean rank",
                "Means over data sets. Bold is not shown to be worse than the first, by Wilcoxon's test with Holm's correction at 5%. Time is for one run on every data set.",
            ),
        };
        let mut sheet = Sheet {
            name: "methods",
            title: "Methods".to_owned(),
            caption: caption.to_owned(),
            headings: ["Method", "Accuracy (%)", middle, "p against the best", "Time", "Peak memory"]
                .map(String::from)
                .into(),
            rows: self.methods.iter().enumerate().filter(|_| !self.complete.is_empty()).map(row).collect(),
        };
        for column in (3..sheet.headings.len()).rev() {
            if sheet.rows.iter().all(|row| row[column].text == NOTHING) {
                sheet.headings.remove(column);
                sheet.rows.iter_mut().for_each(|row| _ = row.remove(column));
            }
        }
        sheet
    }

    fn by_method(&self, first: &str) -> Vec<String> {
        [first.to_owned()].into_iter().chain(self.methods.iter().map(|method| method.name.clone())).collect()
    }

    fn accuracies(&self) -> Sheet {
        let row = |(index, (name, cells)): (usize, &(String, Vec<Option<Cell>>))| {
            let entry = |(cell, (_, is_best)): (&Option<Cell>, (_, bool))| Entry {
                bold: is_best && cells.len() > 1,
                ..or_nothing(cell.as_ref().map(Cell::text))
            };
            [name.into()].into_iter().chain(cells.iter().zip(self.against_best(index)).map(entry)).collect()
        };
        Sheet {
            name: "accuracy-by-set",
            title: "Accuracy by data set (%)".to_owned(),
            caption: "Mean and deviation over runs. Bold is the best, and the next in order until a t-test with Holm's correction at 5% shows one to be worse.".to_owned(),
            headings: self.by_method("Data set"),
            rows: self.rows.iter().enumerate().map(row).collect(),
        }
    }

    fn pairings(&self) -> Sheet {
        let row = |pair: &Pair| {
            let [a, b] = pair.methods.map(|method| &self.methods[method]);
            let mut row: Vec<Entry> = vec![format!("{} against {}", a.name, b.name).into()];
            row.extend(pair.record.map(|sets| sets.to_string().into()));
            row.extend([
                format!("{:+.2}", 100.0 * (a.mean_accuracy - b.mean_accuracy)).into(),
                p_value(pair.p).into(),
            ]);
            row.push(Entry { text: p_value(pair.adjusted_p), bold: pair.adjusted_p < LEVEL });
            row
        };
        Sheet {
            name: "pairs",
            title: "Each pair".to_owned(),
            caption: "Counts of data sets, and Wilcoxon's two-sided signed-rank test. Bold is significant after Holm's correction over all pairs.".to_owned(),
            headings: ["Pair", "Wins", "Ties", "Losses", "Points", "p", "Holm's p"].map(String::from).into(),
            rows: self.pairs.iter().map(row).collect(),
        }
    }

    fn correlations(&self) -> Sheet {
        let row = |(key, title): (&str, &str)| {
            let correlation = |method| {
                let (measures, means): (Vec<_>, Vec<_>) = self
                    .means(method)
                    .filter_map(|(set, mean)| Some((self.measures.get(set, key)?, mean)))
                    .unzip();
                spearman(&measures, &means)
                    .filter(|_| means.len() > 2)
                    .map(|correlation| format!("{correlation:.2}"))
            };
            let correlations: Vec<_> = (0..self.methods.len()).map(correlation).collect();
            correlations
                .iter()
                .any(Option::is_some)
                .then(|| [title.into()].into_iter().chain(correlations.into_iter().map(or_nothing)).collect())
        };
        Sheet {
            name: "correlations",
            title: "Accuracy against the diagnostics".to_owned(),
            caption: "Spearman's rank correlation over data sets.".to_owned(),
            headings: self.by_method("Measure"),
            rows: DIAGNOSTICS.into_iter().filter_map(row).collect(),
        }
    }

    /// Every cell in full precision, for further work.
    pub(super) fn scores(&self) -> Sheet {
        let mut rows = Vec::new();
        for (set, cells) in &self.rows {
            for (method, cell) in
                self.methods.iter().zip(cells).filter_map(|(method, cell)| Some((method, cell.as_ref()?)))
            {
                let (runs, seconds) = (cell.runs(), cell.seconds().map(number).unwrap_or_default());
                let deviation = Some(runs.deviation)
                    .filter(|_| runs.count > 1)
                    .or(cell.printed_deviation)
                    .map(|deviation| deviation.to_string());
                rows.push(
                    [
                        set,
                        &method.name,
                        &runs.count.to_string(),
                        &runs.mean.to_string(),
                        &deviation.unwrap_or_default(),
                        &seconds,
                    ]
                    .map(Entry::from)
                    .into(),
                );
            }
        }
        Sheet {
            name: "scores",
            headings: ["dataset", "method", "runs", "mean", "sd", "seconds"].map(String::from).into(),
            rows,
            ..Sheet::default()
        }
    }
}
