"""The same network for llama.cpp, in float16. It has no tokenizer, which llama-bench can spare."""

from pathlib import Path
from typing import Any

import gguf
import numpy as np


def save(source: Any, path: Path) -> None:
    config = source.config
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config.num_hidden_layers)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])
    writer.add_vocab_size(config.vocab_size)
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    writer.add_tokenizer_model("none")
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    for name, parameter in source.named_parameters():
        weight = parameter.detach().numpy()
        if "q_proj" in name or "k_proj" in name:
            # llama.cpp rotates neighbours, where Transformers pairs the halves of a head.
            halves = weight.reshape(-1, 2, config.head_dim // 2, weight.shape[1])
            weight = halves.swapaxes(1, 2).reshape(weight.shape)
        stored = weight.astype(np.float16) if weight.ndim == 2 else weight
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), stored)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
