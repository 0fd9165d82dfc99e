//! The program on archive data, against published results.
//!
//! `SERILAB_DATA` names the folder with `ucr/`, `uea/`, `formats/` and `published/`; `cases/` and
//! `study/` stand beside it. Without it, these tests are reported as ignored.

mod accuracy;
mod diagnostics;
mod explanations;
mod networks;
mod reading;
mod sensors;
#[path = "../support/mod.rs"]
mod support;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Trial};

macro_rules! tests {
    ($($test:path),* $(,)?) => { [$((stringify!($test), $test as fn(&Path))),*] };
}

fn main() {
    let data = std::env::var_os("SERILAB_DATA").map(PathBuf::from);
    let tests = tests![
        reading::awkward_cases_give_their_expected_answers,
        reading::every_classification_file_opens,
        reading::copies_in_other_formats_hold_the_same_values,
        accuracy::the_fast_family_matches_the_published_ucr_means,
        accuracy::auto_beats_hive_cote_2_and_is_calibrated,
        reading::result_files_of_tsml_eval_open,
        explanations::masking_what_is_attributed_costs_twice_what_masking_at_random_does,
        explanations::a_class_left_out_of_training_is_unfamiliar,
        sensors::barbell_lifts_are_scored_by_participant,
        sensors::arem_is_scored_once_its_bad_file_is_left_out,
        accuracy::dtw_returns_the_published_uea_accuracies,
        accuracy::euclidean_returns_the_published_ucr_errors,
        networks::the_small_networks_reach_the_studys_accuracy,
        networks::the_default_transformer_beats_the_studys,
        networks::diverse_lite_reaches_the_published_accuracy,
        diagnostics::the_aligned_layout_matches_the_reproduction,
        diagnostics::the_studys_layout_gives_its_printed_table,
        diagnostics::the_verdict_orders_data_sets_as_rocket_does,
    ];
    let trials = tests.map(|(name, test)| {
        let (data, absent) = (data.clone(), data.is_none());
        Trial::test(name, move || data.map(|data| test(&data)).ok_or("SERILAB_DATA is not set".into()))
            .with_ignored_flag(absent)
    });
    libtest_mimic::run(&Arguments::from_args(), trials.into()).exit();
}

type Row = BTreeMap<String, String>;

fn rows(path: &Path) -> Vec<Row> {
    csv::Reader::from_path(path).unwrap().deserialize().map(Result::unwrap).collect()
}
