"""The encoder's top, with tags for aspects and phrases, and a head that answers questions."""

from typing import Any

from absakit import LABELS
from absakit_encoders.backend import tf
from absakit_encoders.encoder import Encoder
from absakit_finetune import TopOptions
from absakit_finetune.networks import Top

HIDDEN = 256


class JointNetwork(Top):
    growing = ("ask", "think", "say")

    def __init__(
        self,
        encoder: Encoder,
        options: TopOptions,
        hints: int,
        categories: int,
        seed: int,
        dtype: str,
    ) -> None:
        super().__init__(encoder, options, seed, dtype)

        def floats(*shape: int | None) -> Any:
            return tf.TensorSpec((None, None, *shape), "float32")

        reading, questions = self.signature, [*[floats(None)] * 3, floats(hints)]
        self.parts = {"network": reading, "questions": [floats(self.width), reading[1], *questions]}
        self.signature = [*reading, *questions]
        self.targets = [floats(2, 3), floats(2), floats(len(LABELS)), floats(categories), floats()]
        self.tag = self.dense(self.width, 6, name="tag")
        self.ask = self.dense(2 * self.width + hints, self.width, name="ask")
        self.think = self.dense(5 * self.width + hints, HIDDEN, name="think", activation="gelu")
        self.say = self.dense(3 * self.width + HIDDEN, 1 + len(LABELS) + categories, name="say")

    def call(self, inputs: list[Any], rate: Any = None, part: str = "network") -> Any:
        """Prediction reads first, since the tags decide which questions there are."""
        return self._read(inputs, rate) if part == "network" else self._answer(inputs, rate)

    def _read(self, inputs: list[Any], rate: Any) -> tuple[Any, Any]:
        # A few of RoBERTa's features are a hundred times the rest, and would drown them out.
        states = tf.tanh(self.states(inputs[0], inputs[1], rate) / 2)
        states *= tf.math.rsqrt(tf.reduce_mean(states**2, [-1], keepdims=True) + 1e-6)
        return states, self.tag(self.dropout(states, rate))

    def _answer(self, inputs: list[Any], rate: Any) -> Any:
        """A question weighs the tokens of its aspect, its phrase and what lies between them.

        It then attends to the text.
        """
        states, mask, *weights, hints = inputs
        aspect, phrase, between = (own @ states for own in weights)
        # They are a few ones beside hundreds of numbers, so they are scaled up to be heard.
        hints *= self.width**0.5 / 2
        query = self.ask(tf.concat([aspect, phrase, hints], -1))
        match = tf.matmul(query, states, transpose_b=True) / self.width**0.5
        attention = tf.nn.softmax(match - 1e4 * (1 - tf.cast(mask[:, None], "float32")))
        seen = self.dropout(tf.concat([aspect, phrase, attention @ states], -1), rate)
        thought = self.think(tf.concat([seen, aspect * phrase, between, hints], -1))
        said = self.say(tf.concat([seen, self.dropout(thought, rate)], -1))
        return said, attention

    def objective(self, inputs: list[Any], targets: list[Any], rate: Any) -> Any:
        """Each target is a weight on each class, so what is not labelled weighs nothing."""
        tags, holds, polarities, categories, categorised = targets
        states, tagged = self._read(inputs, rate)
        said = self._answer([states, *inputs[1:]], rate)[0]
        there, polarity, category = said[..., 0], said[..., 1:4], said[..., 4:]
        terms = [
            tags * -tf.nn.log_softmax(tf.reshape(tagged, tf.shape(tags))),
            holds * tf.nn.softplus(tf.stack([there, -there], -1)),
            polarities * -tf.nn.log_softmax(polarity),
            categorised[..., None] * tf.nn.sigmoid_cross_entropy_with_logits(categories, category),
        ]
        return tf.add_n([tf.reduce_sum(term) for term in terms])
