"""Accuracy on the archives' own splits, beside published results.

`auto` was designed on every other data set of INDEX.csv, starting with the first of each archive. The rest were
scored once that design was fixed.
"""

import argparse
import csv
import json
import statistics
import subprocess
from pathlib import Path
from typing import Any

from generated import PROGRAM

PUBLISHED = {
    "rocket": "ROCKET",
    "minirocket": "MiniRocket",
    "multirocket": "MultiRocket",
    "hydra": "Hydra",
    "multirocket-hydra": "MR-Hydra",
    "quant": "QUANT",
    "auto": "HC2",
}
LARGE_TEST = 300

Runs = dict[str, list[dict[str, Any]]]


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def evaluate(folder: Path, method: str, seed: int) -> dict[str, Any]:
    command = [str(PROGRAM), "evaluate", str(folder), f"--model={method}", f"--seed={seed}", "--json"]
    result: dict[str, Any] = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    return result


def mean(runs: Runs, name: str, key: str) -> float:
    return statistics.fmean(run[key] for run in runs[name])


def compare(method: str, title: str, runs: Runs, published: dict[str, float]) -> None:
    names = [name for name in runs if name in published]
    ours = 100 * statistics.fmean(mean(runs, name, "accuracy") for name in names)
    theirs = 100 * statistics.fmean(published[name] for name in names)
    print(f"| `{method}` | {title} | {len(names)} | {ours:.2f} | {theirs:.2f} | {ours - theirs:+.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that SERILAB_DATA names")
    parser.add_argument("--methods", default=",".join(PUBLISHED))
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    # Level alone gives away the classes of the InsectEPG sets.
    index = [row for row in rows(args.data / "INDEX.csv") if not row["name"].startswith("InsectEPG")]
    print("| method | data sets | count | Serilab | published | difference |\n|---|---|--:|--:|--:|--:|")
    for method in args.methods.split(","):
        every: Runs = {}
        for archive in ("ucr", "uea") if method == "auto" else ("ucr",):
            table, column = rows(args.data / f"published/{archive}_default_split.csv"), PUBLISHED[method]
            published = {row["dataset"]: float(row[column]) for row in table if row[column]}
            names = [row["name"] for row in index if row["archive"] == archive]
            runs = {name: [evaluate(args.data / archive / name, method, seed) for seed in range(args.seeds)] for name in names}
            every |= runs
            compare(method, archive.upper(), runs, published)
            for title, half in (("design", names[::2]), ("held-back", names[1::2])) if method == "auto" else ():
                compare(method, f"{archive.upper()}, {title} half", {name: runs[name] for name in half}, published)
        if method == "auto":
            errors = [mean(every, name, "calibration_error") for name in every if every[name][0]["cases"] >= LARGE_TEST]
            study = [row["dataset"] for row in rows(args.data / "../study/diagnostics_reproduced.csv")]
            accuracy = statistics.fmean(mean(every, name, "accuracy") for name in set(study))
            print(f"\nMedian calibration error on {len(errors)} sets: {statistics.median(errors):.3f}")
            print(f"Mean accuracy on the study's {len(set(study))} sets: {100 * accuracy:.2f}")


if __name__ == "__main__":
    main()
