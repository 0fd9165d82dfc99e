"""Time every method in the program and the page beside its fastest Python peer, on one thread each, in one run.

Each time is the best of --repeats and leaves out reading. Networks are timed as they train, after a first epoch, and the
other methods as they fit and predict, with the peers warmed up.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

for variable in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
    os.environ[f"{variable}_NUM_THREADS"] = "1"

import peers  # noqa: E402 (the libraries read the variables above when they are imported)
from generated import ROOT, in_page, run  # noqa: E402

SETTINGS = {"dtw": {"warp": "1", "normalize": "none"}, "euclidean": {"normalize": "none"}}
# The epochs that are counted.
NETWORKS = {"cnn": 20, "lstm": 8, "cnn-lstm": 12, "transformer": 8, "resnet": 2, "inceptiontime": 2, "lite": 6, "lite-diverse": 3}
AVX2 = {"SERILAB_LANES": "8", "ATEN_CPU_CAPABILITY": "avx2", "ONEDNN_MAX_CPU_ISA": "AVX2", "MKL_ENABLE_INSTRUCTIONS": "AVX2"}
Seconds = dict[str, float]


def pair(data: Path, name: str) -> list[Path]:
    return [next(data.glob(f"**/{name}/{name}_{split}.ts*")) for split in ("TRAIN", "TEST")]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def variants(method: str) -> list[dict[str, str]]:
    """A network's time is that of its second variant less that of its first."""
    if method not in NETWORKS:
        return [SETTINGS.get(method, {})]
    members = "2" if method == "lite-diverse" else "1"
    return [{"epochs": str(epochs), "batch": "32", "members": members} for epochs in (1, 1 + NETWORKS[method])]


def counted(times: list[float]) -> float:
    return times[-1] - sum(times[:-1])


def time_program(methods: list[str], files: list[Path], repeats: int, environment: dict[str, str]) -> Seconds:
    def once(method: str, settings: dict[str, str]) -> float:
        flags = [f"--model={method}", "--threads=1", "--device=cpu", *(f"--set={key}={value}" for key, value in settings.items())]
        reply = run("evaluate", *files, *flags, environment=environment).reply
        return float(reply["fit_seconds"] + reply["predict_seconds"])

    return {method: counted([min(once(method, own) for _ in range(repeats)) for own in variants(method)]) for method in methods}


def time_page(methods: list[str], files: list[Path], repeats: int) -> Seconds:
    times = in_page(files=files, methods={method: variants(method) for method in methods}, repeats=repeats, workers=1)
    return {method: counted(times[method]) for method in methods}


def time_aeon(methods: list[str], files: list[Path], repeats: int) -> Seconds:
    train, (cases, _) = map(peers.load, files)

    def best(peer: peers.Peer) -> float:
        peer(peers.few(train), cases[:2])
        return min(seconds(lambda: peer(train, cases)) for _ in range(repeats))

    times = {peer: best(peer) for peer in {peer for method in methods for peer in peers.PEERS.get(method, [])}}
    return {method: min(map(times.__getitem__, peers.PEERS[method])) for method in methods if method in peers.PEERS}


def time_pytorch(methods: list[str], files: list[Path], repeats: int, environment: dict[str, str]) -> Seconds:
    """In a process of its own, since PyTorch picks its instructions when it loads."""
    epochs = {method: NETWORKS[method] for method in methods if method in NETWORKS}
    command = [sys.executable, str(ROOT / "bench/torch_training.py"), str(files[0]), json.dumps(epochs), str(repeats)]
    return dict(json.loads(subprocess.check_output(command, env=os.environ | environment))) if epochs else {}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with NAME/NAME_TRAIN.ts or .tsv below it")
    parser.add_argument("--methods", default=",".join([*peers.PEERS, *NETWORKS]))
    parser.add_argument("--datasets", default="NATOPS,Epilepsy,GunPoint,OSULeaf")
    parser.add_argument("--repeats", type=int, default=2)
    args = parser.parse_args()
    methods, rounds = args.methods.split(","), []
    for files in (pair(args.data.resolve(), name) for name in args.datasets.split(",")):
        order = (methods, files, args.repeats)
        aeon = time_aeon(*order)
        theirs, ours = aeon | time_pytorch(*order, {}), time_program(*order, {})
        narrow = (aeon | time_pytorch(*order, AVX2), time_program(*order, AVX2))
        rounds.append([(theirs, ours), narrow, (theirs, time_page(*order))])
        print(files[0].name, json.dumps(rounds[-1]), file=sys.stderr)
    print("| method | program's time | program | with AVX2 | page |\n|---|--:|--:|--:|--:|")
    for method in methods:
        cells = [f"{sum(sides[0][1][method] for sides in rounds):.3f} s"]
        for column in zip(*rounds, strict=True):
            ratios = [theirs[method] / ours[method] for theirs, ours in column]
            cells.append(f"**{statistics.geometric_mean(ratios):.1f}×** ({min(ratios):.1f})")
        print(f"| `{method}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
