"""The ONNX export that benchmarks compare against."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import torch
import transformers
from onnxruntime.transformers.optimizer import optimize_model

from tools.cases import Step
from tools.conversion import tensors

# The first opset in which both LayerNormalization and Gelu are single operations.
OPSET = 20
# Attention and its mask as written below. The optimizer recognises none of Transformers' own forms.
FUSABLE = "fusable"


@dataclass(frozen=True)
class Transformer:
    """The Transformers model inside a module, and its `kind` for ONNX Runtime's optimizer."""

    model: Any
    kind: str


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


def export_fused(
    module: Any, transformer: Transformer, example: Step, flexible: bool, folder: Path
) -> None:
    """The offline optimizer fuses attention and normalization where a session does not."""
    transformers.AttentionInterface.register(FUSABLE, _attention)
    transformers.AttentionMaskInterface.register(FUSABLE, _mask)
    transformer.model.set_attn_implementation(FUSABLE)
    export(module, example, flexible, folder / "plain.onnx")

    config = transformer.model.config
    heads, plain = config.num_attention_heads, onnx.load(folder / "plain.onnx")
    _state_heads(plain.graph, heads)
    # Level 0 leaves rewrites that depend on the processor to the session that loads the file.
    model = optimize_model(plain, transformer.kind, heads, config.hidden_size, opt_level=0)
    fused = len(model.get_nodes_by_op_type("Attention"))
    if fused != config.num_hidden_layers:
        raise ValueError(f"Attention was fused in {fused} of {config.num_hidden_layers} layers")
    model.save_model_to_file(str(folder / "model.onnx"))


def _attention(
    _: Any, query: Any, key: Any, value: Any, mask: Any, scaling: float, **_unused: Any
) -> tuple[Any, None]:
    scores = query @ key.transpose(2, 3)
    if scaling != 1:
        scores = scores / (1 / scaling)
    if mask is not None:
        scores = scores + mask
    return (scores.softmax(-1) @ value).transpose(1, 2), None


def _mask(attention_mask: Any, **_unused: Any) -> Any:
    return None if attention_mask is None else (1 - attention_mask[:, None, None].float()) * -1e4


def _state_heads(graph: Any, heads: int) -> None:
    """Transformers splits into (batch, length, -1, width), and the optimizer needs the -1 told."""
    thirds = {n.input[2] for n in graph.node if n.op_type == "Concat" and len(n.input) == 4}
    for node in graph.node:
        if node.op_type == "Constant" and node.output[0] in thirds:
            value = node.attribute[0].t
            if onnx.numpy_helper.to_array(value).tolist() == [-1]:
                value.CopyFrom(onnx.numpy_helper.from_array(np.array([heads], np.int64)))


def check(path: Path, steps: Sequence[Step], atol: float) -> None:
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    for step in steps:
        results = session.run(list(step.expected), dict(step.inputs))
        for result, expected in zip(results, step.expected.values(), strict=True):
            np.testing.assert_equal((result.dtype, result.shape), (expected.dtype, expected.shape))
            np.testing.assert_allclose(result, expected, rtol=0, atol=atol)
