"""Converts a Transformers Llama to Core ML: whole, as two functions, or in shards."""

import json
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import coremltools as ct
import numpy as np
import torch

from tools.conversion import convert, trace
from tools.language import llama
from tools.language.quantization import quantize
from tools.saving import save


@dataclass(frozen=True)
class Bundle:
    """A .milshards bundle: its manifest, and its models by their file names."""

    manifest: Mapping[str, Any]
    parts: Mapping[str, Any]

    def save(self, path: str) -> None:
        Path(path).mkdir()
        (Path(path) / "manifest.json").write_text(json.dumps(self.manifest, indent=2) + "\n")
        for name, part in self.parts.items():
            save(part, Path(path) / name)


def whole(source: Any, context: int, half: bool = True, single: bool = False) -> Any:
    """With `single`, the model takes one token at a time."""
    return convert_whole(llama.Whole(source, context), half, single)


def convert_whole(module: llama.Whole, half: bool = True, single: bool = False) -> Any:
    context = module.context
    count = 1 if single else ct.RangeDim(1, context, default=1)
    inputs = [
        ct.TensorType("ids", (1, count), np.int32),
        ct.TensorType("mask", (1, 1, count, ct.RangeDim(1, context, default=1)), np.float16),
    ]
    example = (torch.zeros(1, 1 if single else 2, dtype=torch.int32),)
    mask = llama.causal_mask(1, example[0].shape[1], 1 + example[0].shape[1])
    return _convert(
        module, (*example, mask), inputs, ct.TensorType("logits", dtype=np.float32), half
    )


def _convert(module: Any, example: Any, inputs: list[Any], output: Any, half: bool = True) -> Any:
    # Core ML has only float16 states, whatever the model computes in.
    states = [
        ct.StateType(ct.TensorType(shape=buffer.shape, dtype=np.float16), name)
        for name, buffer in module.named_buffers(recurse=False)
    ]
    traced = trace(module.eval(), example)
    return convert(traced, ct.target.iOS18, half, inputs=inputs, outputs=[output], states=states)


def functions(models: Mapping[str, Any]) -> Any:
    """Makes models the functions of one, which stores their common weights once."""
    descriptor = ct.utils.MultiFunctionDescriptor()
    with tempfile.TemporaryDirectory() as scratch:
        for name, model in models.items():
            part = Path(scratch) / f"{name}.mlpackage"
            model.save(str(part))
            descriptor.add_function(str(part), "main", name)
        descriptor.default_function_name = next(iter(models))
        joined = str(Path(scratch) / "joined.mlpackage")
        ct.utils.save_multifunction(descriptor, joined)
        # Made from its parts, a model keeps a copy of the weights.
        model = load(Path(joined))
        return ct.models.MLModel(
            model.get_spec(), weights_dir=model.weights_dir, skip_model_load=True
        )


def shards(source: Any, context: int, count: int, parts: int) -> Bundle:
    """Cuts both the layers and the vocabulary into `parts`. Each step takes `count` tokens."""
    config = source.config
    models, layer_shards, head_shards = {}, [], []
    for layers in _ranges(config.num_hidden_layers, parts):
        name = f"layer_{layers.start:02}-{layers.stop:02}.mlpackage"
        models[name] = _layer_shard(source, layers, context, count)
        layer_shards.append({"file": name, "layers": [layers.start, layers.stop]})
    for rows in _ranges(config.vocab_size, parts):
        name = f"head_v{rows.start}-{rows.stop}.mlpackage"
        models[name] = _head_shard(source, rows, count)
        head_shards.append({"file": name, "rows": [rows.start, rows.stop]})
    manifest = {
        "kind": "milshards",
        "version": 1,
        "model_type": config.model_type,
        "hidden_size": config.hidden_size,
        "num_layers": config.num_hidden_layers,
        "num_heads": config.num_attention_heads,
        "num_kv_heads": config.num_key_value_heads,
        "head_dim": config.head_dim,
        "intermediate_size": config.intermediate_size,
        "vocab_size": config.vocab_size,
        "rms_norm_eps": config.rms_norm_eps,
        "rope_theta": config.rope_parameters["rope_theta"],
        "tie_word_embeddings": config.tie_word_embeddings,
        "qk_norm": False,
        "seq": count,
        "max_kv": context,
        "quant": "float16",
        "embed": True,
        "layer_shards": layer_shards,
        "head_shards": head_shards,
    }
    return Bundle(manifest, models)


def quantize_shards(bundle: Path, kind: str) -> Bundle:
    manifest = json.loads((bundle / "manifest.json").read_text())
    parts = {part.name: quantize(load(part), kind) for part in bundle.glob("*.mlpackage")}
    return Bundle({**manifest, "quant": kind}, parts)


def load(path: Path) -> Any:
    return ct.models.MLModel(str(path), skip_model_load=True)


def _ranges(total: int, parts: int) -> list[range]:
    return [range(total * part // parts, total * (part + 1) // parts) for part in range(parts)]


def _layer_shard(source: Any, layers: range, context: int, count: int) -> Any:
    cos, sin = llama.angles(source, count)
    hidden = torch.ones(1, source.config.hidden_size, count, 1)
    first = (
        {"ids": torch.zeros(1, count, dtype=torch.int32)} if layers.start == 0 else {"x": hidden}
    )
    example = {
        **first,
        "cos": cos,
        "sin": sin,
        "mask": llama.causal_mask(0, count, context),
        "pos": torch.zeros(1, dtype=torch.int32),
    }
    inputs = [
        ct.TensorType(name, value.shape, np.float16 if value.is_floating_point() else np.int32)
        for name, value in example.items()
    ]
    module = llama.LayerShard(source, layers, context, count)
    return _convert(module, tuple(example.values()), inputs, ct.TensorType("y", dtype=np.float16))


def _head_shard(source: Any, rows: range, count: int) -> Any:
    hidden = torch.ones(1, source.config.hidden_size, count, 1)
    inputs = [ct.TensorType("x", hidden.shape, np.float16)]
    output = ct.TensorType("logits", dtype=np.float32)
    return _convert(llama.HeadShard(source, rows), (hidden,), inputs, output)
