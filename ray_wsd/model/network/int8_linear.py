"""Linear layers in int8, which make a transformer twice as fast on a CPU. They cannot learn."""

from copy import deepcopy
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from ray_wsd.model.engines.onnx_builder import FLOAT, Graph
from ray_wsd.model.weights import QuantisedRows

Network = TypeVar("Network", bound=nn.Module)
_LARGEST_WEIGHT = 63  # AVX2 adds pairs of products in 16 bits, which full-range weights overflow.
_STEP, _ZERO = np.float32(1 / 127), np.uint8(128)


class Int8Linear(nn.Module):
    def __init__(self, exact: nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = exact.weight, exact.bias  # some encoders look at their type
        rows = QuantisedRows.of(exact.weight.detach().numpy(), _LARGEST_WEIGHT)
        graph = Graph(inputs=FLOAT)
        inputs = graph("QuantizeLinear", "inputs", _STEP, _ZERO)
        product = graph(
            "com.microsoft:MatMulIntegerToFloat", inputs, rows.values.T, _STEP, rows.scales, _ZERO
        )
        self._session = graph.session({product: FLOAT})

    def forward(self, inputs: Tensor) -> Tensor:
        """(..., in) to (..., out). Each row has its own scale, so a batch changes no result."""
        peaks = torch.maximum(inputs.amax(-1, keepdim=True), -inputs.amin(-1, keepdim=True))
        (product,) = self._session.run(None, {"inputs": (inputs / peaks.clamp_(1e-9)).numpy()})
        outputs = torch.from_numpy(product)
        if self.bias is None:
            return outputs.mul_(peaks)
        return torch.addcmul(self.bias, outputs, peaks, out=outputs)


def in_int8(network: Network) -> Network:
    """A copy that shares the network's weights. Run it under `torch.no_grad`."""
    copy = deepcopy(network, {id(weight): weight for weight in network.parameters()})
    for name, layer in list(copy.named_modules()):
        if isinstance(layer, nn.Linear):
            copy.set_submodule(name, Int8Linear(layer))
    return copy.eval()
