"""Writes a frozen encoder and its tokenizer in the form that prediction runs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from absakit import storage
from absakit_encoders import runtime
from absakit_encoders.backend import tf
from absakit_encoders.checkpoint import Checkpoint
from absakit_encoders.pretrained import Pretrained
from absakit_encoders.transformer import Embeddings, TransformerLayer, each_output


def export(checkpoint: Checkpoint, summed: Sequence[int], folder: Path) -> None:
    """Exports the sum of these layers' outputs, where layer 0 is the embeddings."""
    source = Pretrained(checkpoint)
    embed = Embeddings(source)
    layers = [TransformerLayer(source, number, "float32") for number in range(max(summed))]

    def encode(ids: Any, mask: Any) -> Any:
        states = each_output(layers, embed(ids), mask)
        total = tf.add_n([states[number] for number in summed])
        # With no layer to read the mask, the export would drop that input.
        return tf.cast(total if layers else total * tf.cast(mask[..., None], "float32"), "float16")

    spec = tf.TensorSpec((None, None), "int32")
    traced = tf.function(encode, autograph=False).get_concrete_function(spec, spec)
    runtime.export(traced, folder / "encoder.xml")
    tokenizer = _tokenizer(checkpoint.folder())
    tokenizer.no_padding()
    tokenizer.enable_truncation(embed.longest)  # the rest comes as overflow, and is encoded too
    tokenizer.save(str(folder / "tokenizer.json"))
    storage.write_json(folder / "encoder.json", {"width": source.config.hidden_size})


def _tokenizer(folder: Path) -> Tokenizer:
    """tokenizer.json as it is, which transformers would rebuild to its own idea of the family."""
    if (folder / "tokenizer.json").is_file():
        return Tokenizer.from_file(str(folder / "tokenizer.json"))
    from transformers import AutoTokenizer

    built: Tokenizer = AutoTokenizer.from_pretrained(
        folder, trust_remote_code=False
    ).backend_tokenizer
    return built
