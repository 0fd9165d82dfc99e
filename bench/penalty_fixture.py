"""Print the diversity penalty and its gradient by PyTorch, as kept in crates/nets/src/ops/penalty.json."""

import json

import torch

from torch_networks import diversity_penalty

CASES, STEPS, MAPS = 3, 5, 32

torch.manual_seed(0)
# Eighths are exact in text, and the ReLU leaves zeros, some of which make whole products vanish.
features, *references = (8 * torch.randn(3, CASES, STEPS, MAPS, dtype=torch.float64)).round().relu() / 8
features = features.clone().requires_grad_()
penalties = [diversity_penalty(features.transpose(1, 2), reference.transpose(1, 2)) for reference in references]
penalty = torch.stack(penalties).mean()
(gradient,) = torch.autograd.grad(penalty, features)
fixture = {
    "shape": [CASES, STEPS, MAPS],
    "features": features.flatten().tolist(),
    "references": [reference.flatten().tolist() for reference in references],
    "penalty": penalty.item(),
    "gradient": [float(f"{slope:.7g}") for slope in gradient.flatten().tolist()],
}
print(json.dumps(fixture, separators=(",", ":")))
