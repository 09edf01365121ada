"""Pretrained encoders as Keras layers, from keras-hub."""

import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import keras
import keras_hub
import tensorflow as tf

from absakit.errors import InputError
from absakit_encoders import runtime
from absakit_encoders.checkpoint import Checkpoint
from absakit_encoders.transformer import TransformerLayer, each_output


@lru_cache(maxsize=1)
def backbone(checkpoint: Checkpoint) -> Any:
    return keras_hub.models.Backbone.from_preset(str(checkpoint.folder()), dtype="float32")


def transformer_layers(
    checkpoint: Checkpoint, numbers: range, dtype: str = "float32"
) -> list[TransformerLayer]:
    """Copies of some of the checkpoint's layers."""
    config = json.loads((checkpoint.folder() / "config.json").read_bytes())
    activation = config.get("hidden_act") or config.get("activation", "gelu")
    if activation not in ("gelu", "relu"):
        raise InputError(f"The encoder uses {activation}. Choose one that uses gelu or relu.")
    originals = backbone(checkpoint).transformer_layers
    return [TransformerLayer(originals[number], activation, dtype) for number in numbers]


def export(checkpoint: Checkpoint, summed: Sequence[int], folder: Path) -> None:
    """Exports the sum of these layers' outputs, where layer 0 is the embeddings."""
    source = backbone(checkpoint)
    names = [name for name in source.input if name != "padding_mask"]
    embed = keras.Model({n: source.input[n] for n in names}, source.embeddings_dropout.output)
    layers = transformer_layers(checkpoint, range(max(summed)))

    def encode(ids: Any, mask: Any) -> Any:
        embedded = embed({name: ids if name == "token_ids" else ids * 0 for name in names})
        states = each_output(layers, embedded, mask)
        total = tf.add_n([states[number] for number in summed])
        # With no layer to read the mask, the export would drop that input.
        return tf.cast(total if layers else total * tf.cast(mask[..., None], "float32"), "float16")

    spec = tf.TensorSpec((None, None), "int32")
    traced = tf.function(encode, autograph=False).get_concrete_function(spec, spec)
    runtime.export(traced, folder / "encoder.xml")
    _export_tokenizer(checkpoint, source.max_sequence_length, folder)
    (folder / "encoder.json").write_text(json.dumps({"width": source.hidden_dim}))


def _export_tokenizer(checkpoint: Checkpoint, longest: int, folder: Path) -> None:
    from tokenizers import Tokenizer

    path = checkpoint.folder() / "tokenizer.json"
    if path.is_file():
        tokenizer = Tokenizer.from_file(str(path))
    else:
        from transformers import AutoTokenizer

        loaded = AutoTokenizer.from_pretrained(path.parent, trust_remote_code=False)
        tokenizer = loaded.backend_tokenizer
    tokenizer.no_padding()
    tokenizer.enable_truncation(longest)  # the rest comes back as overflow, and is encoded too
    tokenizer.save(str(folder / "tokenizer.json"))
