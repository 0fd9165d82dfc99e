"""Generated data sets of any shape, and the cost of running the program or the page."""

import json
import os
import subprocess
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = ROOT / "target/release/serilab"
# Every value from -9.999 to 9.999 as text, since formatting them one by one would take minutes.
SPELLED = np.array([list(f"{value / 1000:+.3f},".encode()) for value in range(-9999, 10000)], np.uint8)


class Shape(NamedTuple):
    cases: int
    channels: int
    steps: int
    test_cases: int
    classes: int = 4

    def __str__(self) -> str:
        return f"{self.cases:,} × {self.channels:,} × {self.steps:,}"


def write(folder: Path, shape: Shape) -> list[Path]:
    """Noise, with a wave in a tenth of the channels whose pace and phase depend on the class."""
    rng, files = np.random.default_rng(0), []
    for split, cases in (("TRAIN", shape.cases), ("TEST", shape.test_cases)):
        files.append(folder / f"Waves_{split}.ts")
        with files[-1].open("wb") as file:
            file.write(b"@classLabel true\n@data\n")
            for case in range(cases):
                label = case % shape.classes
                values = rng.standard_normal((shape.channels, shape.steps), np.float32)
                values[::10] += np.sin(label + rng.uniform(0, 2) + np.arange(shape.steps) * (0.3 + 0.05 * label))
                text = SPELLED[(1000 * values).astype(int).clip(-9999, 9999) + 9999]
                text[:, -1, -1] = ord(":")
                file.write(text.tobytes() + b"%d\n" % label)
    return files


class Cost(NamedTuple):
    seconds: float
    bytes: int
    reply: Any


def measure(*words: object, environment: dict[str, str] | None = None) -> Cost:
    """Wall time and peak memory of a command that prints JSON. GNU time starts it, or Python's own memory would count."""
    start = time.perf_counter()
    command = ["time", "--format=%M", *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | (environment or {}))
    if done.returncode:
        raise SystemExit(f"{' '.join(command)}\n{done.stderr}")
    return Cost(time.perf_counter() - start, 1024 * int(done.stderr.split()[-1]), json.loads(done.stdout))


def run(*words: object, environment: dict[str, str] | None = None) -> Cost:
    return measure(PROGRAM, *words, "--json", environment=environment)


def in_page(**order: object) -> dict[str, list[float]]:
    """The seconds of each thing that bench/page.js was asked to do."""
    return dict(json.loads(subprocess.check_output(["node", ROOT / "bench/page.js", json.dumps(order, default=str)])))
