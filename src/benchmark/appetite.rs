//! Guesses at the time and memory of a trial, from the data's shape. They only order trials and share out memory.

use crate::{Dataset, Recipe};

/// Roughly the multiply-adds, and generously the bytes.
pub fn guess(recipe: &Recipe, [train, test]: &[Dataset; 2]) -> (f64, u64) {
    let setting = |key: &str, usual: f64| {
        recipe.settings.get(key).and_then(|value| value.parse().ok()).unwrap_or(usual)
    };
    let (cases, channels) = (train.len() as f64, train.series().channels() as f64);
    let [trained, tested] = [train, test].map(|data| data.series().values().len() as f64);
    let (steps, longest) = ((trained + tested) / channels, train.series().length_range().1 as f64);
    let linear = |features: f64, step_cost: f64| {
        let side = cases.min(8e3);
        (
            steps * step_cost + cases * side * (features / 2.0 + 15.0 * side),
            (4.0 * cases * features + 48.0 * side * side).min(4e9),
        )
    };
    let kernels = setting("kernels", 1e4);
    let (cost, bytes) = match recipe.method.as_str() {
        _ if recipe.is_network() => {
            let width = if ["resnet", "inceptiontime"].contains(&recipe.method.as_str()) { 1e6 } else { 1e5 };
            (
                setting("epochs", 1.0) * setting("members", 1.0) * trained / channels * width,
                1e5 * longest * setting("batch", 64.0).max(16.0) / 4.0,
            )
        }
        "dtw" => (trained * tested / channels * setting("warp", 1.0), 0.0),
        "euclidean" => (trained * test.len() as f64, 0.0),
        "quant" => (trained * 3e4, 48.0 * trained),
        "auto" => linear(12.0 * kernels, 60.0 * kernels),
        "minirocket" => linear(kernels, 3.0 * kernels),
        "hydra" => linear(16.0 * kernels, 100.0 * kernels),
        "rocket" => linear(2.0 * kernels, 10.0 * kernels),
        _ => linear(9.0 * kernels, 20.0 * kernels),
    };
    // The text of the files, and a few copies of the values.
    (cost, (bytes + 24.0 * (trained + tested) + 5e7) as u64)
}
