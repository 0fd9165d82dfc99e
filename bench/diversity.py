"""Compare plain and diverse LITE ensembles of one to five members, with the published settings.

The data sets are the twelve equal-length UCR sets at hand with the fewest training values. Finished
runs in --out are not repeated.
"""

import argparse
import csv
import json
import subprocess
from pathlib import Path
from statistics import mean
from typing import Any

from scipy.stats import wilcoxon

PROGRAM = Path(__file__).resolve().parent.parent / "target/release/serilab"
DATASETS = (
    "ItalyPowerDemand,SonyAIBORobotSurface2,SmoothSubspace,ECGFiveDays,Fungi,UMD,"
    "DiatomSizeReduction,GunPoint,Coffee,FaceFour,ArrowHead,ECG200"
)
# The two differ in the penalty and its late checkpoints alone, and have the same first member.
METHODS = [["--model=lite", "--set=conventions=pytorch", "--set=statistics=running"], ["--model=lite-diverse"]]
SIZES = range(1, 6)
Run = dict[str, Any]


def similarity(run: Run) -> float:
    return float(mean(value for index, row in enumerate(run["similarity"]) for value in row[:index]))


def figures(run: Run) -> list[float]:
    return [100 * accuracy for accuracy in run["together"]] + [similarity(run)]


def row(name: str, plain: list[float], diverse: list[float], published: float) -> str:
    cells = [f"{plain[0]:.1f}"] + [f"{plain[size]:.1f} / {diverse[size]:.1f}" for size in SIZES[:-1]]
    return f"| {name} | {' | '.join(cells)} | {published:.1f} | {plain[-1]:.3f} / {diverse[-1]:.3f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with ucr/ and published/")
    parser.add_argument("--datasets", default=DATASETS)
    parser.add_argument("--out", default="runs/diversity")
    args = parser.parse_args()
    with (args.data / "published/lite.csv").open() as file:
        published = {line["dataset"]: 100 * float(line["LITETime"]) for line in csv.DictReader(file)}
    command = [str(PROGRAM), "ensemble", f"--data={args.data}", f"--datasets={args.datasets}", f"--out={args.out}", "--json"]
    outputs = [json.loads(subprocess.check_output([*command, *flags]))["runs"] for flags in METHODS]
    plain, diverse = ([figures(run) for run in runs] for runs in outputs)
    names = [run["dataset"] for run in outputs[0]]

    print(f"| data set | {' | '.join(map(str, SIZES))} | LITETime | similarity |\n|---|" + "--:|" * 7)
    for name, ours, theirs in zip(names, plain, diverse, strict=True):
        print(row(name, ours, theirs, published[name]))
    columns = [list(zip(*table, strict=True)) for table in (plain, diverse)]
    print(row("**mean**", list(map(mean, columns[0])), list(map(mean, columns[1])), mean(published[name] for name in names)))
    tests = [f"{wilcoxon(ours, theirs).pvalue:.2g}" for ours, theirs in list(zip(*columns, strict=True))[1:]]
    print(f"| Wilcoxon p | | {' | '.join(tests[:-1])} | | {tests[-1]} |")


if __name__ == "__main__":
    main()
