"""Writes one PyTorch network as two Core ML cases and an ONNX file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import coremltools as ct
import numpy as np

from tools.cases import Array, Case, Step
from tools.conversion import convert_module, evaluate
from tools.models import peer

FLOAT32_ERROR = 1e-4
FLOAT16_ERROR = 1e-2


@dataclass(frozen=True)
class Network:
    """The first of `inputs` gives the default shapes, and is the one that benchmarks use.

    With `longest`, the second dimension of every input ranges from 1 to that length.
    """

    origin: str
    module: Any
    inputs: Sequence[Mapping[str, Array]]
    output: str
    longest: int | None = None
    transformer: peer.Transformer | None = None

    def write(self, folder: Path) -> None:
        self.module.eval()
        steps = [evaluate(self.module, inputs, [self.output]) for inputs in self.inputs]
        source = f"Model: {self.origin}. Answers: PyTorch in float32"
        scale = largest_answer(steps)
        for name, error in (("float32", FLOAT32_ERROR), ("float16", FLOAT16_ERROR)):
            half = name == "float16"
            model = convert_module(self.module, steps[0], ct.target.iOS18, half, self._shapes())
            Case(source, model, steps, atol=error * scale, rtol=0).write(folder / name)
        self._export(steps[0], folder)
        for path in folder.glob("*.onnx"):
            peer.check(path, steps, FLOAT32_ERROR * scale)

    def _export(self, example: Step, folder: Path) -> None:
        flexible = self.longest is not None
        if self.transformer is None:
            peer.export(self.module, example, flexible, folder / "model.onnx")
        else:
            peer.export_fused(self.module, self.transformer, example, flexible, folder)

    def _shapes(self) -> dict[str, Any]:
        if self.longest is None:
            return {}
        first = self.inputs[0]
        length = ct.RangeDim(1, self.longest, default=next(iter(first.values())).shape[1])
        return dict.fromkeys(first, (1, length))


def largest_answer(steps: Sequence[Step]) -> float:
    return max(float(np.abs(value).max()) for step in steps for value in step.expected.values())
