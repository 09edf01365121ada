"""Reads a checkpoint's configuration and weights, under one set of names for every family."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from unittest.mock import patch

import ml_dtypes  # noqa: F401  # it lets NumPy hold a checkpoint's bfloat16
import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file

from absakit import InputError
from absakit_encoders.checkpoint import Checkpoint

_SPELLINGS = {
    r"^.*?(embeddings|(?:encoder|transformer)(?=\.layer))\.": r"\1.",  # with any prefix, or none
    r"^(encoder|transformer)\.layer\.(\d+)": r"layer_\2",
    r"attention\.(self\.query|q_lin)": "query",
    r"attention\.(self\.key|k_lin)": "key",
    r"attention\.(self\.value|v_lin)": "value",
    r"attention\.(output\.dense|out_lin)": "mix",
    r"attention\.output\.LayerNorm|sa_layer_norm": "first_norm",
    r"intermediate\.dense|ffn\.lin1": "up",
    r"output\.dense|ffn\.lin2": "down",
    r"output\.LayerNorm|output_layer_norm": "second_norm",
    r"gamma$": "weight",
    r"beta$": "bias",
}


@dataclass(frozen=True)
class Pretrained:
    checkpoint: Checkpoint

    @cached_property
    def config(self) -> Any:
        # Its advice on import is that, without PyTorch, no model will work.
        with patch.dict(os.environ, TRANSFORMERS_NO_ADVISORY_WARNINGS="1"):
            from transformers import AutoConfig

        config = AutoConfig.from_pretrained(self._folder, trust_remote_code=False)
        positions = getattr(config, "position_embedding_type", "absolute")
        if positions != "absolute" or getattr(config, "is_decoder", False):
            raise InputError(
                f"{self.checkpoint.name} is a decoder, or has relative positions. Choose another."
            )
        return config

    @property
    def activation(self) -> str:
        name: str = getattr(self.config, "hidden_act", None) or self.config.activation
        if name not in ("gelu", "relu"):
            raise InputError(f"The encoder uses {name}. Choose one that uses gelu or relu.")
        return name

    @property
    def epsilon(self) -> float:
        """DistilBERT's is not in its configuration."""
        return float(getattr(self.config, "layer_norm_eps", 1e-12))

    @property
    def first_position(self) -> int:
        """RoBERTa counts positions from after its padding token's number."""
        return self.config.pad_token_id + 1 if "roberta" in self.config.model_type else 0

    def weight(self, name: str) -> NDArray[np.float32]:
        if name not in self._keys:
            raise InputError(f"The encoder {self.checkpoint.name} lacks the weights of {name}.")
        value = np.asarray(self._file.get_tensor(self._keys[name]), np.float32)
        path = name.replace(".", "/", 1)
        if f"{path}.narrow" in self._updates:
            return value + (self._updates[f"{path}.narrow"] @ self._updates[f"{path}.widen"]).T
        return self._updates.get(path, value.T).T

    def __contains__(self, name: str) -> bool:
        return name in self._keys

    @cached_property
    def _updates(self) -> Mapping[str, NDArray[np.float32]]:
        """By the names that `TransformerLayer` saves them under, which has them transposed."""
        saved = load_file(self.checkpoint.updates) if self.checkpoint.updates else {}
        return {name: value.astype(np.float32) for name, value in saved.items()}

    @cached_property
    def _folder(self) -> Any:
        return self.checkpoint.folder()

    @cached_property
    def _file(self) -> Any:
        try:
            return safe_open(self._folder / "model.safetensors", "numpy")
        except SafetensorError as error:
            raise InputError(
                f"The weights of {self.checkpoint.name} are damaged ({error})."
            ) from None

    @cached_property
    def _keys(self) -> Mapping[str, str]:
        def ours(key: str) -> str:
            for theirs, name in _SPELLINGS.items():
                key = re.sub(theirs, name, key)
            return key

        return {ours(key): key for key in self._file.keys()}  # noqa: SIM118
