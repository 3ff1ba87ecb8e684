"""The ONNX export that benchmarks compare against."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
from onnxruntime.transformers.optimizer import optimize_model

from tools.cases import Step
from tools.conversion import tensors

# The first opset in which both LayerNormalization and Gelu are single operations.
OPSET = 20


@dataclass(frozen=True)
class Transformer:
    """A module to export, with its `kind` for ONNX Runtime's optimizer and its configuration."""

    module: Any
    kind: str
    config: Any


def export(module: Any, example: Step, flexible: bool, path: Path) -> None:
    """With `flexible`, the second dimension of every input is a dynamic length."""
    with (
        torch.no_grad(),
        warnings.catch_warnings(action="ignore", category=torch.jit.TracerWarning),
    ):
        torch.onnx.export(
            module,
            tensors(example.inputs),
            str(path),
            input_names=list(example.inputs),
            output_names=list(example.expected),
            dynamic_axes={name: {1: "length"} for name in example.inputs} if flexible else None,
            opset_version=OPSET,
            dynamo=False,
        )


def fuse(transformer: Transformer, plain: Path, fused: Path) -> None:
    """The offline optimizer fuses attention and normalization where a session does not."""
    heads, width = transformer.config.num_attention_heads, transformer.config.hidden_size
    # Level 0 leaves rewrites that depend on the processor to the session that loads the file.
    model = optimize_model(str(plain), transformer.kind, heads, width, opt_level=0)
    model.save_model_to_file(str(fused))


def check(path: Path, steps: Sequence[Step], atol: float) -> None:
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    for step in steps:
        results = session.run(list(step.expected), dict(step.inputs))
        for result, expected in zip(results, step.expected.values(), strict=True):
            np.testing.assert_equal((result.dtype, result.shape), (expected.dtype, expected.shape))
            np.testing.assert_allclose(result, expected, rtol=0, atol=atol)
