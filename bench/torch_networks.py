"""Serilab's networks in PyTorch, for timing."""

from collections.abc import Callable
from typing import Any

import torch
from torch import nn
from torch.nn import functional

Tensor = Any


class Network:
    """Makes each layer the first time that `forward` asks for it, so that a network is one plain function."""

    def __init__(self, forward: Callable[["Network", Tensor], Tensor], channels: int, steps: int, classes: int) -> None:
        self.forward, self.classes, self.layers, self.used = forward, classes, nn.ModuleList(), 0
        self.maps: Tensor = None
        self(torch.zeros(2, channels, steps))

    def __call__(self, x: Tensor) -> Tensor:
        self.used = 0
        return self.dense(self.forward(self, x), self.classes)

    def maps_of(self, cases: Tensor) -> Tensor:
        with torch.no_grad():
            self(cases)
        return self.maps

    def parameters(self) -> list[Tensor]:
        return [weights for weights in self.layers.parameters() if weights.requires_grad]

    def layer(self, make: Callable[[], nn.Module], x: Tensor) -> Tensor:
        if self.used == len(self.layers):
            self.layers.append(make())
        self.used += 1
        return self.layers[self.used - 1](x)

    def dense(self, x: Tensor, width: int) -> Tensor:
        return self.layer(lambda: nn.Linear(x.shape[-1], width), x)

    def conv(self, x: Tensor, width: int, taps: int, bias: bool = False, dilation: int = 1, groups: int = 1) -> Tensor:
        return self.layer(lambda: nn.Conv1d(x.shape[1], width, taps, 1, "same", dilation, groups, bias), x)

    def separable(self, x: Tensor, taps: int, dilation: int) -> Tensor:
        return self.conv(self.conv(x, x.shape[1], taps, dilation=dilation, groups=x.shape[1]), 32, 1)

    def frozen(self, x: Tensor, taps: int) -> Tensor:
        def make() -> nn.Module:
            return nn.Conv1d(x.shape[1], x.shape[1], taps, padding="same", groups=x.shape[1], bias=False).requires_grad_(False)

        return self.layer(make, x).relu()

    def norm(self, x: Tensor) -> Tensor:
        return self.layer(lambda: nn.BatchNorm1d(x.shape[1]), x)


def shrink(net: Network, x: Tensor, widths: list[int]) -> Tensor:
    for width in widths:
        x = net.conv(x, width, 3, bias=True).relu()
        x = functional.max_pool1d(x, 3) if x.shape[2] >= 3 else x
    return x


def cnn(net: Network, x: Tensor) -> Tensor:
    x = shrink(net, x, [32, 64, 128]).flatten(1)
    for _ in range(3):
        x = net.dense(x, 64).relu()
    return x


def lstm(net: Network, x: Tensor) -> Tensor:
    _, (state, _) = net.layer(lambda: nn.LSTM(x.shape[1], 100, batch_first=True), x.transpose(1, 2))
    return net.dense(functional.dropout(state[0], 0.5), 100).relu()


def cnn_lstm(net: Network, x: Tensor) -> Tensor:
    return lstm(net, shrink(net, x, [32, 64]))


def transformer(net: Network, x: Tensor) -> Tensor:
    def block() -> nn.Module:
        layer = nn.TransformerEncoderLayer(64, 4, 128, 0.1, batch_first=True, norm_first=True)
        layer.dropout, layer.self_attn.dropout = nn.Identity(), 0.0
        return layer

    size = -(-x.shape[2] // 24)
    x = torch.cat([net.conv(x, 32, taps, bias=True) for taps in (16, 8)], 1).relu()
    x = net.conv(functional.max_pool1d(x, size, size, size // 2), 64, 3, bias=True).transpose(1, 2)
    x = x + net.layer(lambda: nn.Embedding(x.shape[1], 64), torch.arange(x.shape[1]))
    return net.layer(lambda: nn.LayerNorm(64), net.layer(block, net.layer(block, x))).mean(1)


def resnet(net: Network, x: Tensor) -> Tensor:
    for block, width in enumerate((64, 128, 128)):
        shortcut = net.norm(net.conv(x, width, 1, bias=True) if block < 2 else x)
        for taps in (8, 5):
            x = net.norm(net.conv(x, width, taps, bias=True)).relu()
        x = (net.norm(net.conv(x, width, 3, bias=True)) + shortcut).relu()
    return x.mean(2)


def inception(net: Network, x: Tensor) -> Tensor:
    for _ in range(2):
        entry = x
        for _ in range(3):
            narrow = net.conv(x, 32, 1) if x.shape[1] > 1 else x
            branches = [net.conv(narrow, 32, taps) for taps in (40, 20, 10)]
            x = net.norm(torch.cat([*branches, net.conv(functional.max_pool1d(x, 3, 1, 1), 32, 1)], 1)).relu()
        x = (x + net.norm(net.conv(entry, 128, 1))).relu()
    return x.mean(2)


def lite(net: Network, x: Tensor) -> Tensor:
    """LITEMV for several channels. The frozen filters have random values, which cost the same."""
    learned = [net.separable(x, taps, 1) if x.shape[1] > 1 else net.conv(x, 32, taps) for taps in (40, 20, 10)]
    frozen = [net.frozen(x, taps) for taps in [2**power for power in range(1, 7)] * 2 + [6, 12, 24, 48, 96]]
    x = net.norm(torch.cat(learned + frozen, 1)).relu()
    for taps, dilation in ((20, 2), (10, 4)):
        x = net.norm(net.separable(x, taps, dilation)).relu()
    net.maps = x
    return x.mean(2)


def diversity_penalty(maps: Tensor, reference: Tensor) -> Tensor:
    """Both are cases × maps × steps."""
    products = (maps @ reference.transpose(1, 2)) * (1 - torch.eye(maps.shape[1]))
    return (products.norm(dim=(1, 2)) / (40 * (1 + products.count_nonzero(dim=(1, 2))))).mean()


NETWORKS = {
    "cnn": cnn,
    "lstm": lstm,
    "cnn-lstm": cnn_lstm,
    "transformer": transformer,
    "resnet": resnet,
    "inceptiontime": inception,
    "lite": lite,
}
