"""A frozen encoder: texts in, a vector for each token out."""

import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from tokenizers import Encoding, Regex, Tokenizer, models, normalizers, pre_tokenizers

from absakit import Span, storage
from absakit.arrays import Indices
from absakit.progress import task
from absakit_encoders import cache, runtime
from absakit_encoders.batching import by_length, mask_for
from absakit_encoders.checkpoint import UPDATES, Checkpoint
from absakit_encoders.runtime import Arrays

MULTILINGUAL = 100_000
"""Tokens. The vocabularies of one language have up to half as many, and mBERT's has 119,547."""


@dataclass(frozen=True)
class Tokens:
    """The first and the last token are the encoder's own markers, and cover no text."""

    vectors: NDArray[np.float16]
    offsets: NDArray[np.int32]

    def __len__(self) -> int:
        return len(self.offsets)

    def covering(self, span: Span) -> Span:
        """The range of tokens that overlap these characters."""
        inner = self.offsets[1:-1]
        first = 1 + int(np.searchsorted(inner[:, 1], span[0], side="right"))
        return first, max(first, 1 + int(np.searchsorted(inner[:, 0], span[1])))


class Encoder:
    """Gives the sum of the `summed` layers. Unless `caching`, it keeps no trace of a text."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        summed: Sequence[int],
        *,
        caching: bool,
        own: Path | None = None,
    ) -> None:
        self.checkpoint, self.summed, self._caching = checkpoint, list(summed), caching
        commit = [checkpoint.revision] if checkpoint.recipe > 2 else []
        commit += filter(None, [checkpoint.updates_sha256])
        self.key = storage.digest(checkpoint.recipe, checkpoint.sha256, self.summed, *commit)
        self._folder = own or self._exported()
        self.exported = runtime.Exported(self._folder / "encoder.xml")
        self.network: Callable[[Arrays], Arrays] = self.exported
        self._tokenizer = Tokenizer.from_file(str(self._folder / "tokenizer.json"))
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in a review is just text
        # Nor does it matter how an accent is stored, or which kind of space was typed.
        own_steps = [self._tokenizer.normalizer] if self._tokenizer.normalizer else []
        spaces = normalizers.Replace(Regex(r"[^\S ]"), " ")
        self._tokenizer.normalizer = normalizers.Sequence([normalizers.NFC(), spaces, *own_steps])
        if checkpoint.recipe > 2 and isinstance(self._tokenizer.model, models.WordPiece):
            # Or a word and the emoji that touches it would be one unknown token.
            emoji = pre_tokenizers.Split(Regex(r"\p{So}"), "isolated")
            self._tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
                [emoji, self._tokenizer.pre_tokenizer]
            )
        self._known: dict[str, Tokens] = {}
        self.width: int = storage.read_json(self._folder / "encoder.json")["width"]
        self.multilingual: bool = self._tokenizer.get_vocab_size(False) >= MULTILINGUAL

    @classmethod
    def load(cls, folder: Path) -> "Encoder":
        described, own = storage.read_json(folder / "encoder.json"), folder / "encoder"
        summed = described.pop("summed")
        described |= {"updates": folder / UPDATES} if described.get("updates_sha256") else {}
        return cls(
            Checkpoint(**described), summed, caching=False, own=own if own.is_dir() else None
        )

    def described(self) -> dict[str, Any]:
        own = asdict(self.checkpoint) | {"summed": self.summed}
        return {key: value for key, value in own.items() if key != "updates"}

    def save(self, folder: Path, *, whole: bool) -> None:
        storage.write_json(folder / "encoder.json", self.described())
        if self.checkpoint.updates:  # a later release may have another model of that name
            shutil.copyfile(self.checkpoint.updates, folder / UPDATES)
        if whole:
            shutil.copytree(self._folder, folder / "encoder")

    def encode(self, texts: Iterable[str]) -> dict[str, Tokens]:
        """Encodes each distinct text once."""
        known = self._known if self._caching else {}
        new = [text for text in dict.fromkeys(texts) if text not in known]
        pieces = {
            text: [encoding, *encoding.overflowing]
            for text, encoding in zip(new, self._tokenizer.encode_batch(new), strict=True)
        }
        vectors = self._vectors({tuple(p.ids) for parts in pieces.values() for p in parts})
        for text, parts in pieces.items():
            known[text] = _joined(parts, [vectors[tuple(part.ids)] for part in parts])
        return known

    def _vectors(self, sequences: set[tuple[int, ...]]) -> dict[tuple[int, ...], NDArray[Any]]:
        if not self._caching or not sequences:
            return dict(self._compute(sequences))
        version = runtime.version()
        keys = {ids: storage.digest(self.key, version, ids) for ids in sequences}
        found: dict[tuple[int, ...], NDArray[Any]] = {}

        def missing() -> set[tuple[int, ...]]:
            for ids in sequences - found.keys():
                if stored := cache.recall("vectors", keys[ids]):
                    found[ids] = np.frombuffer(stored, np.float16).reshape(len(ids), self.width)
            return sequences - found.keys()

        if count := len(missing()):
            # Runs that start together wait for one another, instead of all encoding the same.
            # Only the first call is a step of its own; the others are part of training.
            shown = nullcontext(lambda _: None) if self._known else task("Encoding", count)
            with shown as advance, FileLock(self._folder.with_suffix(".lock")):
                for ids, vectors in self._compute(missing()):
                    found[ids] = vectors
                    cache.remember("vectors", keys[ids], vectors.tobytes())
                    advance(1)
        return found

    def _compute(
        self, sequences: set[tuple[int, ...]]
    ) -> Iterator[tuple[tuple[int, ...], NDArray[Any]]]:
        ordered = sorted(sequences)

        def encode(group: Indices) -> list[tuple[tuple[int, ...], NDArray[Any]]]:
            batch = [ordered[index] for index in group]
            mask = mask_for([len(ids) for ids in batch])
            padded = np.zeros(mask.shape, np.int32)
            padded[mask] = [token for ids in batch for token in ids]
            (output,) = self.network([padded, mask.astype(np.int32)])
            return [(ids, row[: len(ids)]) for ids, row in zip(batch, output, strict=True)]

        return chain.from_iterable(runtime.each(encode, by_length([len(ids) for ids in ordered])))

    def _exported(self) -> Path:
        """The encoder in the fast runtime's format."""

        def make(folder: Path) -> None:
            self.checkpoint.folder()
            from absakit_encoders.export import export

            export(self.checkpoint, self.summed, folder)

        return cache.prepared("encoders", self.key, self.checkpoint.name, make)


def _joined(parts: Sequence[Encoding], vectors: Sequence[NDArray[Any]]) -> Tokens:
    """A text too long for the encoder comes in parts, whose inner markers are dropped."""
    offsets = [np.array(part.offsets, np.int32) for part in parts]
    if len(parts) == 1:
        return Tokens(vectors[0], offsets[0])

    def join(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
        return np.concatenate([arrays[0][:1], *(a[1:-1] for a in arrays), arrays[-1][-1:]])

    return Tokens(join(vectors), join(offsets))
