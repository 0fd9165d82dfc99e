"""Time Serilab's program and page beside the fastest Python peer, on one thread each, in one run.

Each time is the best of --repeats, for fitting plus predicting. The peers are warmed up first, so
their compilation is not counted, and neither is any side's reading of files.
"""

import argparse
import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

for variable in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
    os.environ[f"{variable}_NUM_THREADS"] = "1"

import peers  # noqa: E402 (the libraries read the variables above when they are imported)

ROOT = Path(__file__).resolve().parent.parent
SETTINGS = {"dtw": {"warp": "1", "normalize": "none"}, "euclidean": {"normalize": "none"}}


def pair(data: Path, name: str) -> list[Path]:
    return [next(data.glob(f"**/{name}/{name}_{split}.ts*")) for split in ("TRAIN", "TEST")]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def time_peer(peer: peers.Peer, train: peers.Split, test: peers.Split, repeats: int) -> float:
    peer(peers.few(train), test[0][:2])
    return min(seconds(lambda: peer(train, test[0])) for _ in range(repeats))


def time_program(method: str, files: list[Path], repeats: int) -> float:
    flags = [f"--set={key}={value}" for key, value in SETTINGS.get(method, {}).items()]
    command = [str(ROOT / "target/release/serilab"), "evaluate", *map(str, files), f"--model={method}"]
    runs = [json.loads(subprocess.check_output([*command, *flags, "--threads=1", "--json"])) for _ in range(repeats)]
    return min(float(run["fit_seconds"] + run["predict_seconds"]) for run in runs)


def time_page(method: str, files: list[Path], repeats: int) -> float:
    order = {"method": method, "settings": SETTINGS.get(method, {}), "files": list(map(str, files)), "repeats": repeats}
    return float(subprocess.check_output(["node", str(ROOT / "bench/page.js"), json.dumps(order)]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with NAME/NAME_TRAIN.ts or .tsv below it")
    parser.add_argument("--methods", default=",".join(peers.PEERS))
    parser.add_argument("--datasets", default="BasicMotions,NATOPS,Epilepsy,GunPoint,OSULeaf")
    parser.add_argument("--repeats", type=int, default=2)
    args = parser.parse_args()
    names = args.datasets.split(",")
    print(f"| method | {' | '.join(names)} | program | page |\n|---|{'--:|' * (len(names) + 2)}")
    for method in args.methods.split(","):
        cells, ratios = [], []
        for name in names:
            files = pair(args.data.resolve(), name)
            train, test = map(peers.load, files)
            theirs = min(time_peer(peer, train, test, args.repeats) for peer in peers.PEERS[method].values())
            program, page = (timer(method, files, args.repeats) for timer in (time_program, time_page))
            ratios.append((theirs / program, theirs / page))
            cells.append(f"{1e3 * program:,.{int(program < 0.01)}f} ms ({theirs / program:.1f}×)")
        cells += [f"**{statistics.geometric_mean(column):.1f}×**" for column in zip(*ratios, strict=True)]
        print(f"| `{method}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
