"""Converts SmolLM2-135M-Instruct into the cache, with its peers' files and PyTorch's answers."""

import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import transformers

from tools.language import answers, gguf_peer, onnx_peer, packages
from tools.language.quantization import quantize, rounded
from tools.saving import make_once, save
from tools.selection import selected

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
CONTEXT = 512


@functools.cache
def source() -> Any:
    return transformers.AutoModelForCausalLM.from_pretrained(NAME, dtype="float32").eval()


@functools.cache
def tokenizer() -> Any:
    # The published file as it is. AutoTokenizer would drop the step that splits digits.
    return transformers.TokenizersBackend.from_pretrained(NAME)


def made(name: str) -> Path:
    path = Path(os.environ["COREML4J_CACHE"]) / "models" / "smollm2" / name
    make_once(path, WRITERS[name])
    return path


def _quantized(kind: str) -> Any:
    return quantize(packages.load(made("float16.mlpackage")), kind)


def _functions(path: Path) -> None:
    decode = quantize(packages.whole(source(), CONTEXT, single=True), "int4")
    prompt = packages.load(made("int4.mlpackage"))
    save(packages.functions({"prompt": prompt, "decode": decode}), path)


def _shards(kind: str) -> Callable[[Path], None]:
    return lambda path: save(packages.quantize_shards(made("float16.milshards"), kind), path)


def _onnx(accuracy: int | None) -> Callable[[Path], None]:
    return lambda path: onnx_peer.Writer(source(), CONTEXT, accuracy).save(path)


WRITERS: dict[str, Callable[[Path], None]] = {
    "tokenizer.json": lambda path: tokenizer().backend_tokenizer.save(str(path)),
    "float16.mlpackage": lambda path: save(packages.whole(source(), CONTEXT), path),
    "int8.mlpackage": lambda path: save(_quantized("int8"), path),
    "int4.mlpackage": lambda path: save(_quantized("int4"), path),
    "float32.mlpackage": lambda path: save(packages.whole(source(), CONTEXT, half=False), path),
    "int4-long.mlpackage": lambda path: save(
        quantize(packages.whole(source(), 16 * CONTEXT), "int4"), path
    ),
    "int4-functions.mlpackage": _functions,
    "float16.milshards": lambda path: save(packages.shards(source(), CONTEXT, 1, 3), path),
    "int8.milshards": _shards("int8"),
    "int4.milshards": _shards("int4"),
    "float32.json": lambda path: answers.write(source(), tokenizer(), path),
    "int8.json": lambda path: answers.write(rounded(source(), "int8"), tokenizer(), path),
    "int4.json": lambda path: answers.write(rounded(source(), "int4"), tokenizer(), path),
    "float32.onnx": _onnx(None),
    "int4.onnx": _onnx(1),
    "int4-reduced.onnx": _onnx(4),
    "float16.gguf": lambda path: gguf_peer.save(source(), path),
}


def main() -> None:
    for name in selected("language", __doc__, WRITERS):
        print(made(name), flush=True)


if __name__ == "__main__":
    main()
