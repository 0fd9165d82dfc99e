//! Whether a channel hovers around one level: the ADF and KPSS tests, with statsmodels' defaults.

use faer::Mat;
use serde::{Deserialize, Serialize};
use serilab_core::{Job, Result, Series, Work};

use crate::Sample;

const LEVEL: f64 = 0.05;
/// Shorter series say nothing either way.
const LEAST_STEPS: usize = 12;
/// Cases are sampled so that about this many series are tested, within these bounds per channel.
const SERIES_TESTED: usize = 4_000;
const CASES_TESTED: (usize, usize) = (4, 40);

/// The tests' outcomes for one channel, as numbers of cases.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Stationarity {
    /// Constant and very short series are not tested.
    pub tested: usize,
    /// ADF rejected a unit root.
    pub stationary_by_adf: usize,
    /// KPSS did not reject a steady level.
    pub stationary_by_kpss: usize,
}

pub async fn by_channel(sample: &Sample, job: &Job) -> Result<Vec<Stationarity>> {
    const TASK_CHANNELS: usize = 4;
    let count = (SERIES_TESTED / sample.channels()).clamp(CASES_TESTED.0, CASES_TESTED.1).min(sample.len());
    // Sorted by class first, so that even spacing reaches every class.
    let order = sample.members().concat();
    let cases =
        sample.series.select(&(0..count).map(|index| order[index * order.len() / count]).collect::<Vec<_>>());
    let channels: Vec<usize> = (0..sample.channels()).collect();
    Ok(job
        .map(&Tests, channels.chunks(TASK_CHANNELS).map(|channels| cases.select_channels(channels)))
        .await?
        .concat())
}

#[derive(Serialize, Deserialize)]
pub struct Tests;

impl Work for Tests {
    type Task = Series;
    type Output = Vec<Stationarity>;

    fn run(&self, series: Series) -> Vec<Stationarity> {
        let mut tallies = vec![Stationarity::default(); series.channels()];
        for (channel, tally) in tallies.iter_mut().enumerate() {
            for case in 0..series.len() {
                let values: Vec<f64> =
                    series.channel(case, channel).iter().map(|&value| value.into()).collect();
                if let Some((adf, kpss)) = adf(&values).zip(kpss(&values)) {
                    tally.tested += 1;
                    tally.stationary_by_adf += usize::from(adf.p_value < LEVEL);
                    tally.stationary_by_kpss += usize::from(kpss.p_value >= LEVEL);
                }
            }
        }
        tallies
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Outcome {
    pub statistic: f64,
    pub p_value: f64,
    pub lags: usize,
}

/// The values less their mean, unless they are too few or constant.
fn centred(values: &[f64]) -> Option<Vec<f64>> {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    (values.len() >= LEAST_STEPS && values.iter().any(|&value| value != values[0]))
        .then(|| values.iter().map(|value| value - mean).collect())
}

/// The augmented Dickey–Fuller test (Said and Dickey 1984), with lags chosen by AIC and the p-value of
/// MacKinnon (1994). The null hypothesis is a unit root.
pub fn adf(values: &[f64]) -> Option<Outcome> {
    let x = centred(values)?;
    let most = ((12.0 * (x.len() as f64 / 100.0).powf(0.25)).ceil() as usize).min(x.len() / 2 - 2);
    let change = |step: usize| x[step] - x[step - 1];
    // The columns are a constant, then the level at `level` among the lagged changes, then the change to explain.
    let factor = |lags: usize, level: usize| {
        let entry = |row: usize, column: usize| match (lags + 1 + row, column) {
            (_, 0) => 1.0,
            (step, _) if column == lags + 2 => change(step),
            (step, _) if column == level => x[step - 1],
            (step, _) => change(step - column + usize::from(column > level)),
        };
        triangular(&Mat::from_fn(x.len() - 1 - lags, lags + 3, entry))
    };
    // One factor gives the fit of every prefix of the columns, and so of every number of lags.
    let (all, rows) = (factor(most, 1), (x.len() - 1 - most) as f64);
    let squares =
        |lags: usize| (lags + 2..most + 3).map(|column| all[(most + 2, column)].powi(2)).sum::<f64>();
    let criterion = |lags: usize| rows * squares(lags).ln() + 2.0 * lags as f64;
    let lags = (0..=most).fold(0, |best, lags| if criterion(lags) < criterion(best) { lags } else { best });

    // With the level as the last regressor, its t-ratio stands in the factor's last row.
    let (fit, freedom) = (factor(lags, lags + 1), (x.len() - 3 - 2 * lags) as f64);
    let tau = fit[(lags + 2, lags + 1)] / fit[(lags + 2, lags + 2)] * freedom.sqrt();
    let z = match tau {
        ..-18.83 => f64::NEG_INFINITY,
        ..=-1.61 => 2.1659 + 1.4412 * tau + 0.038_269 * tau * tau,
        ..=2.74 => 1.7339 + 0.932_02 * tau - 0.127_45 * tau * tau - 0.010_368 * tau.powi(3),
        _ => f64::INFINITY,
    };
    (!tau.is_nan()).then(|| Outcome {
        statistic: tau,
        p_value: 0.5 * libm::erfc(-z / std::f64::consts::SQRT_2),
        lags,
    })
}

/// L with LLᵀ = XᵀX. A column that earlier ones already span gets zeros, as happens in periodic data.
fn triangular(columns: &Mat<f64>) -> Mat<f64> {
    let products = columns.transpose() * columns;
    let mut factor = Mat::<f64>::zeros(products.nrows(), products.nrows());
    for column in 0..products.nrows() {
        let rest = |factor: &Mat<f64>, row: usize| {
            products[(row, column)] - (0..column).map(|k| factor[(row, k)] * factor[(column, k)]).sum::<f64>()
        };
        let pivot = rest(&factor, column);
        if pivot > 1e-13 * products[(column, column)] {
            (column..products.nrows())
                .for_each(|row| factor[(row, column)] = rest(&factor, row) / pivot.sqrt());
        }
    }
    factor
}

/// The KPSS test (Kwiatkowski et al. 1992), with the p-value clamped to 0.01..0.1 as its table is. The
/// null hypothesis is a steady level.
pub fn kpss(values: &[f64]) -> Option<Outcome> {
    const TABLE: [(f64, f64); 4] = [(0.347, 0.10), (0.463, 0.05), (0.574, 0.025), (0.739, 0.01)];
    let (errors, length) = (centred(values)?, values.len() as f64);
    let covariance = |lag: usize| errors.iter().zip(&errors[lag..]).map(|(a, b)| a * b).sum::<f64>() / length;
    let weighted = |lags: usize, weight: &dyn Fn(f64) -> f64| {
        2.0 * (1..=lags).map(|lag| weight(lag as f64) * covariance(lag)).sum::<f64>()
    };
    let pilot = length.powf(2.0 / 9.0) as usize;
    let ratio = weighted(pilot, &|lag| lag) / (covariance(0) + weighted(pilot, &|_| 1.0));
    let lags = ((1.1447 * (ratio * ratio * length).cbrt()) as usize).min(values.len() - 1);
    let variance = covariance(0) + weighted(lags, &|lag| 1.0 - lag / (lags + 1) as f64);
    let (_, squares) = errors
        .iter()
        .fold((0.0, 0.0), |(sum, squares), error| (sum + error, squares + (sum + error) * (sum + error)));
    let statistic = squares / (length * length * variance);
    let row = TABLE[1..3].partition_point(|&(critical, _)| critical < statistic);
    let ((from, high), (to, low)) = (TABLE[row], TABLE[row + 1]);
    Some(Outcome {
        statistic,
        p_value: high + (low - high) * ((statistic - from) / (to - from)).clamp(0.0, 1.0),
        lags,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_tests_equal_statsmodels() {
        type Case = (fn(f64) -> f64, u32, [f64; 6]);
        // The statistic, p-value and lags of `adfuller(x)` and then of `kpss(x)`.
        let cases: [Case; 3] = [
            (
                |t| t * t % 17.0 + t / 10.0,
                100,
                [-0.654889, 0.858091, 12.000000, 1.236416, 0.010000, 3.000000],
            ),
            (|t| t * t * t % 211.0, 60, [-6.193088, 0.000000, 0.000000, 0.131664, 0.100000, 3.000000]),
            (
                |t| t * t * t % 97.0 + 40.0 * (t / 30.0).sin(),
                90,
                [-8.413839, 0.000000, 0.000000, 0.531550, 0.034561, 4.000000],
            ),
        ];
        for (series, steps, expected) in cases {
            let values: Vec<f64> = (0..steps).map(|step| series(step.into())).collect();
            let found = [adf(&values), kpss(&values)]
                .map(Option::unwrap)
                .map(|test| [test.statistic, test.p_value, test.lags as f64]);
            assert!(
                found.as_flattened().iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5),
                "{found:?}"
            );
        }
    }

    #[test]
    fn constant_and_short_series_are_not_tested() {
        assert_eq!([adf(&[2.5; 40]), kpss(&[2.5; 40]), adf(&[1.0, 2.0, 0.0])], [None; 3]);
    }
}
