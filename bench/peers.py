"""The Python implementations that Serilab is timed against."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from aeon.classification import convolution_based as family
from aeon.classification.distance_based import KNeighborsTimeSeriesClassifier
from aeon.classification.interval_based import QUANTClassifier
from aeon.datasets import load_from_ts_file, load_from_tsv_file
from dtaidistance import dtw, dtw_ndim

RocketClassifier = family.RocketClassifier
Array = Any
Split = tuple[Array, Array]
Peer = Callable[[Split, Array], Array]


def load(path: Path) -> Split:
    values, labels = (load_from_ts_file if path.suffix == ".ts" else load_from_tsv_file)(str(path))
    return np.ascontiguousarray(values, dtype=float), labels


def few(split: Split) -> Split:
    """One case of each class, and a few more: enough to make a peer compile its code."""
    cases = np.union1d(np.unique(split[1], return_index=True)[1], range(4))
    return split[0][cases], split[1][cases]


def aeon(classifier: type, **settings: object) -> Peer:
    return lambda train, cases: classifier(**settings).fit(*train).predict(cases)


def dtaidistance(train: Split, cases: Array) -> Array:
    known = len(train[0])
    steps_first = np.moveaxis(np.concatenate([train[0], cases]), 1, 2)
    library, series = (dtw_ndim, steps_first) if cases.shape[1] > 1 else (dtw, steps_first[..., 0])
    block = ((0, known), (known, len(series)))
    distances = library.distance_matrix_fast(np.ascontiguousarray(series), block=block, compact=True, parallel=False)
    return train[1][np.reshape(distances, (known, -1)).argmin(axis=0)]


ROCKET = aeon(family.RocketClassifier, random_state=0)
PEERS: dict[str, list[Peer]] = {
    "auto": [ROCKET],
    "rocket": [ROCKET],
    "minirocket": [aeon(family.MiniRocketClassifier, random_state=0)],
    "multirocket": [aeon(family.MultiRocketClassifier, n_kernels=6250, random_state=0)],
    "hydra": [aeon(family.HydraClassifier, random_state=0)],
    "multirocket-hydra": [aeon(family.MultiRocketHydraClassifier, random_state=0)],
    "quant": [aeon(QUANTClassifier, random_state=0)],
    "dtw": [aeon(KNeighborsTimeSeriesClassifier, distance="dtw"), dtaidistance],
    "euclidean": [aeon(KNeighborsTimeSeriesClassifier, distance="euclidean")],
}
