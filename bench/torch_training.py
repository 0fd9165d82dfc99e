"""Print the seconds that PyTorch takes to train each network after a first epoch: FILE '{"method": epochs}' REPEATS."""

import json
import sys
import time
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

import peers
from torch_networks import NETWORKS, Network, Tensor, diversity_penalty

BATCH = 32


def train(method: str, split: peers.Split, epochs: int, reference: Network | None = None) -> tuple[Network, float]:
    classes, codes = np.unique(split[1], return_inverse=True)
    cases, targets = torch.tensor(split[0], dtype=torch.float32), torch.tensor(codes)
    network = Network(NETWORKS[method], cases.shape[1], cases.shape[2], len(classes))
    adam, starts = torch.optim.Adam(network.parameters()), []
    # The earlier member does not change, so its maps are made once.
    maps: Tensor = reference and reference.maps_of(cases)
    for _ in range(1 + epochs):
        starts.append(time.perf_counter())
        for batch in torch.randperm(len(cases)).split(BATCH):
            adam.zero_grad()
            loss = functional.cross_entropy(network(cases[batch]), targets[batch])
            (loss + diversity_penalty(network.maps, maps[batch]) if reference else loss).backward()
            adam.step()
    return network, time.perf_counter() - starts[1]


def seconds(method: str, split: peers.Split, epochs: int) -> float:
    if method != "lite-diverse":
        return train(method, split, epochs)[1]
    first, time_of_first = train("lite", split, epochs)
    return time_of_first + train("lite", split, epochs, first)[1]


if __name__ == "__main__":
    torch.set_num_threads(1)
    data, orders, repeats = peers.load(Path(sys.argv[1])), json.loads(sys.argv[2]), range(int(sys.argv[3]))
    print(json.dumps({method: min(seconds(method, data, epochs) for _ in repeats) for method, epochs in orders.items()}))
