"""Time the training of Serilab's networks beside the same layers in PyTorch, on one thread each, in one run.

PyTorch first gets an epoch that is not counted. Serilab's time includes its start.
"""

import argparse
import json
import statistics
import subprocess
import time
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

import peers
import torch_networks
from compare import ROOT, pair

EPOCHS, BATCH = 5, 32


def time_pytorch(method: str, train: peers.Split) -> float:
    classes, codes = np.unique(train[1], return_inverse=True)
    cases, targets = torch.tensor(train[0], dtype=torch.float32), torch.tensor(codes)
    network = torch_networks.Network(torch_networks.NETWORKS[method], cases.shape[1], cases.shape[2], len(classes))
    adam = torch.optim.Adam(network.parameters())
    starts = []
    for _ in range(1 + EPOCHS):
        starts.append(time.perf_counter())
        for batch in torch.randperm(len(cases)).split(BATCH):
            adam.zero_grad()
            functional.cross_entropy(network(cases[batch]), targets[batch]).backward()
            adam.step()
    return time.perf_counter() - starts[1]


def time_program(method: str, files: list[Path]) -> float:
    flags = [f"--model={method}", f"--set=epochs={EPOCHS}", f"--set=batch={BATCH}", "--set=members=1", "--device=cpu"]
    command = [str(ROOT / "target/release/serilab"), "evaluate", *map(str, files), *flags, "--threads=1", "--json"]
    return float(json.loads(subprocess.check_output(command))["fit_seconds"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with NAME/NAME_TRAIN.ts or .tsv below it")
    parser.add_argument("--methods", default=",".join(torch_networks.NETWORKS))
    parser.add_argument("--datasets", default="NATOPS,GunPoint,OSULeaf")
    parser.add_argument("--repeats", type=int, default=2)
    args = parser.parse_args()
    torch.set_num_threads(1)
    names = args.datasets.split(",")
    print(f"| method | {' | '.join(names)} | geometric mean |\n|---|" + "--:|" * (len(names) + 1))
    for method in args.methods.split(","):
        times = []
        for files in (pair(args.data, name) for name in names):
            theirs = min(time_pytorch(method, peers.load(files[0])) for _ in range(args.repeats))
            times.append((min(time_program(method, files) for _ in range(args.repeats)), theirs))
        cells = " | ".join(f"{1e3 * ours:,.0f} ms ({theirs / ours:.1f}×)" for ours, theirs in times)
        mean = statistics.geometric_mean(theirs / ours for ours, theirs in times)
        print(f"| `{method}` | {cells} | **{mean:.1f}×** |", flush=True)


if __name__ == "__main__":
    main()
