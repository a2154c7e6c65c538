"""Fetches all-MiniLM-L6-v2 from Hugging Face and writes it as the GGUF file that llama.cpp serves.

    python convert.py OUTPUT.gguf
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
UNUSED = ("embeddings.position_ids", "pooler.")


def fetch(name: str) -> Path:
    return Path(hf_hub_download(MODEL, name))


def is_special(token: str) -> bool:
    return token.startswith("[") and token.endswith("]")


def respell(token: str) -> str:
    """WordPiece marks the pieces inside a word; llama.cpp marks those that start one."""
    if is_special(token):
        return token
    return token.removeprefix("##") if token.startswith("##") else "\u2581" + token


def add_vocabulary(writer: gguf.GGUFWriter) -> None:
    numbers = json.loads(fetch("tokenizer.json").read_bytes())["model"]["vocab"]
    tokens = sorted(numbers, key=numbers.get)
    writer.add_tokenizer_model("bert")
    writer.add_token_list([respell(token) for token in tokens])
    writer.add_token_types(
        [gguf.TokenType.CONTROL if is_special(token) else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_bos_token_id(numbers["[CLS]"])
    writer.add_sep_token_id(numbers["[SEP]"])
    writer.add_unk_token_id(numbers["[UNK]"])
    writer.add_pad_token_id(numbers["[PAD]"])
    writer.add_mask_token_id(numbers["[MASK]"])


def convert(output: str) -> None:
    config = json.loads(fetch("config.json").read_bytes())
    writer = gguf.GGUFWriter(output, "bert")
    writer.add_name(MODEL)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_token_type_count(config["type_vocab_size"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.MEAN)
    add_vocabulary(writer)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, config["num_hidden_layers"])
    for key, tensor in load_file(fetch("model.safetensors")).items():
        if not key.startswith(UNUSED):
            kind = np.float16 if tensor.ndim > 1 and key.startswith("encoder.") else np.float32
            writer.add_tensor(names.get_name(key, (".weight", ".bias")), tensor.astype(kind))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    convert(sys.argv[1])
