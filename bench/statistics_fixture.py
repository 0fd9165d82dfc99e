"""Write SciPy's statistics and aeon's resamples for seeded inputs, as tests/fixtures/statistics.json."""

import json
from pathlib import Path

import numpy as np
from aeon.benchmarking.resampling import stratified_resample_data_indices
from scipy import stats

rng = np.random.default_rng(0)
tables = []
# Few levels give ties and zeros. The sizes stand on both sides of SciPy's switches, at 13 and 50 pairs.
for sets, methods, levels in [(6, 3, 8), (13, 4, 8), (14, 3, 8), (30, 5, 16), (14, 3, 4096), (50, 3, 2**20), (51, 4, 2**20)]:
    scores = (rng.integers(0, levels, (sets, methods)) + np.arange(methods) * (levels // 8)) / (2 * levels)
    friedman = stats.friedmanchisquare(*scores.T)
    tables.append(
        {
            "scores": scores.tolist(),
            "friedman": [friedman.statistic, friedman.pvalue],
            "ranks": stats.rankdata(-scores, axis=1).mean(axis=0).tolist(),
            "wilcoxon": [stats.wilcoxon(scores[:, 0], other).pvalue for other in scores.T[1:]],
            "welch": stats.ttest_ind(scores[:5, 0], scores[:, 1], equal_var=False).pvalue,
            "spearman": stats.spearmanr(scores[:, 0], scores[:, 1]).statistic,
        }
    )
resamples = []
for seed, classes in [(1, 2), (7, 12), (29, 3)]:
    train, test = (rng.permutation(np.arange(cases) % classes + 1).astype(str) for cases in (30, 41))
    indices = stratified_resample_data_indices(train, test, seed)
    resamples.append({"seed": seed, "labels": [train.tolist(), test.tolist()], "indices": [part.tolist() for part in indices]})
path = Path(__file__).resolve().parent.parent / "tests/fixtures/statistics.json"
path.write_text(json.dumps({"tables": tables, "resamples": resamples}, separators=(",", ":")) + "\n")
