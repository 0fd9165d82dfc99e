"""Train the networks with the study's settings, and print their mean accuracy beside the study's."""

import argparse
import csv
import json
import statistics
import subprocess
from pathlib import Path

PROGRAM = Path(__file__).resolve().parent.parent / "target/release/serilab"
# The study's name for a network, then ours and its preset.
NETWORKS = [
    ("CNN-1D", "cnn", "study"),
    ("LSTM", "lstm", "study"),
    ("", "cnn-lstm", "study"),
    ("ResNet", "resnet", "study"),
    ("InceptionTime", "inceptiontime", "study"),
    ("Transformer", "transformer", "study"),
    ("Transformer", "transformer", "quick"),
]


def percent(folder: Path, model: str, preset: str, seed: int) -> float:
    flags = [f"--model={model}", f"--set=preset={preset}", f"--seed={seed}", "--device=cpu", "--json"]
    output = subprocess.run([str(PROGRAM), "evaluate", str(folder), *flags], check=True, capture_output=True).stdout
    return 100 * float(json.loads(output)["accuracy"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with uea/, beside study/")
    parser.add_argument("--datasets", default="BasicMotions,RacketSports,Libras")
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    with (args.data / "../study/study_accuracy.csv").open() as file:
        printed = {(row["dataset"], row["model"]): f"{row['mean']} ± {row['sd']}" for row in csv.DictReader(file)}
    names = args.datasets.split(",")
    print("| method | preset | " + " | ".join(names) + " |\n|---|---|" + "--:|" * len(names))
    for theirs, model, preset in NETWORKS:
        cells = []
        for name in names:
            runs = [percent(args.data / "uea" / name, model, preset, seed) for seed in range(args.seeds)]
            cells.append(f"{statistics.mean(runs):.1f} ± {statistics.stdev(runs):.1f} ({printed.get((name, theirs), '–')})")
        print(f"| `{model}` | {preset} | " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main()
