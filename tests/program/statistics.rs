//! The statistics against SciPy's and the resamples against aeon's, as `bench/statistics_fixture.py` recorded them.

use serde::Deserialize;
use serilab::analysis::significance::{Runs, friedman, spearman, wilcoxon};
use serilab::benchmark::resample;

#[derive(Deserialize)]
struct Fixture {
    tables: Vec<Table>,
    resamples: Vec<Resample>,
}

#[derive(Deserialize)]
struct Table {
    scores: Vec<Vec<f64>>,
    friedman: [f64; 2],
    ranks: Vec<f64>,
    wilcoxon: Vec<f64>,
    welch: f64,
    spearman: f64,
}

#[derive(Deserialize)]
struct Resample {
    seed: u32,
    labels: [Vec<String>; 2],
    indices: [Vec<usize>; 2],
}

fn fixture() -> Fixture {
    serde_json::from_str(include_str!("../fixtures/statistics.json")).unwrap()
}

#[test]
fn statistics_equal_scipys_with_ties_and_zeros() {
    for table in fixture().tables {
        let column = |method: usize| table.scores.iter().map(|row| row[method]).collect::<Vec<_>>();
        let test = friedman(&table.scores);
        let mut found = [vec![test.statistic, test.p], test.mean_ranks].concat();
        found.extend(
            (1..table.ranks.len()).map(|other| {
                wilcoxon(&table.scores.iter().map(|row| row[0] - row[other]).collect::<Vec<_>>())
            }),
        );
        found.extend([
            Runs::of(&column(0)[..5]).welch(Runs::of(&column(1))),
            spearman(&column(0), &column(1)).unwrap(),
        ]);
        let expected =
            [&table.friedman[..], &table.ranks, &table.wilcoxon, &[table.welch, table.spearman]].concat();
        let is_close =
            |(found, expected): (&f64, &f64)| (found - expected).abs() <= 1e-8 * expected.abs() + 1e-14;
        assert!(found.iter().zip(&expected).all(is_close), "{found:?} is not {expected:?}");
    }
}

#[test]
fn resamples_equal_aeons() {
    for Resample { seed, labels, indices } in fixture().resamples {
        let [train, test] =
            labels.each_ref().map(|labels| labels.iter().map(String::as_str).collect::<Vec<_>>());
        assert_eq!(resample::indices(&train, &test, seed), indices);
    }
}
