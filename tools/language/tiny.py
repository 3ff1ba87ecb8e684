"""A Llama with random weights that is small enough to commit, and Transformers' answers for it."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
import transformers

from tools.cases import Array, Case, Step
from tools.samples import integers

CONTEXT = 16
# The cache and the rotary tables are float16.
ERROR = 2e-2


def model(shared_heads: int = 2) -> Any:
    config = transformers.LlamaConfig(
        vocab_size=48,
        hidden_size=32,
        intermediate_size=32,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=shared_heads,
        head_dim=16,
        rms_norm_eps=1e-5,
        tie_word_embeddings=True,
        initializer_range=0.2,
    )
    source = transformers.LlamaForCausalLM(config).eval()
    for weight in source.parameters():
        # Float16 holds these exactly, and they compress well.
        values = weight if weight.ndim == 2 else torch.rand_like(weight) + 0.5
        weight.data = (values * 32).round() / 32
    return source


def run(source: Any, masks: Sequence[Any]) -> Iterator[tuple[Array, Array]]:
    """Gives random tokens and their logits. A mask narrower than the cache rewinds it."""
    cache = transformers.DynamicCache()
    for mask in masks:
        count, end = mask.shape[2:]
        cache.crop(end - count - cache.get_seq_length())
        ids = integers(0, source.config.vocab_size, 1, count)
        with torch.no_grad():
            result = source(torch.from_numpy(ids), attention_mask=mask, past_key_values=cache)
        yield ids, result.logits.numpy()


def case(source: Any, converted: Any, masks: Sequence[Any]) -> Case:
    """A step of a whole model for each mask."""
    steps = [
        Step({"ids": ids, "mask": mask.numpy().astype(np.float16)}, {"logits": logits[:, -1]})
        for mask, (ids, logits) in zip(masks, run(source, masks), strict=True)
    ]
    return Case("Transformers", converted, steps, atol=ERROR, rtol=0)
