"""Trace the shipped reader's networks into the ONNX graphs that `bms_course.exported` runs.

    python tools/export_graphs.py

Run it after a change to the reader's config, to the tokens or to a layer's arithmetic.
New weights do not need it: the graphs name their weights and do not hold them.
"""

import json
import logging
import os
from collections.abc import Callable
from typing import Any
from unittest.mock import patch

from bms_course.course import quiet_start

os.environ["KERAS_BACKEND"] = "tensorflow"
quiet_start()

import keras  # noqa: E402
import onnx  # noqa: E402
import tensorflow as tf  # noqa: E402
import tf2onnx.optimizer  # noqa: E402
import train_closeups  # noqa: E402
import train_wedges  # noqa: E402
from keras.ops import shape as any_shape  # noqa: E402

from bms_course.exported import GRAPHS, shape_of  # noqa: E402
from bms_course.lean import read_model  # noqa: E402
from bms_course.patches import PatchEmbedding  # noqa: E402
from bms_course.settings import READER_WEIGHTS  # noqa: E402
from bms_course.translator import KeysValues, Translator, load_model  # noqa: E402

Tensors = dict[str, tf.Tensor]


# A few operations are spelled in the ways for which ONNX Runtime has a fast kernel.
def shape(x: tf.Tensor) -> tuple:
    """Constants wherever they will do, which saves computing them at every step."""
    return (-1, *x.shape[1:]) if x.shape[1:].is_fully_defined() else any_shape(x)


def softmax_over_ink(scores: tf.Tensor, mask: tf.Tensor | None) -> tf.Tensor:
    """`masked_softmax` where every query has a key to look at."""
    return tf.nn.softmax(scores if mask is None else scores + (tf.cast(mask, "float32") - 1) * 1e30)


def dot_products(equation: str, a: tf.Tensor, b: tf.Tensor) -> tf.Tensor:
    assert equation in ("...qd,...kd->...qk", "btd,bnd->btn"), equation
    return a @ tf.linalg.matrix_transpose(b)


def dense(layer: keras.layers.Dense, x: tf.Tensor, training: bool = False) -> tf.Tensor:
    return layer.activation(tf.raw_ops.BatchMatMulV2(x=x, y=tf.identity(layer.kernel)) + layer.bias)


def normalised(layer: keras.layers.LayerNormalization, x: tf.Tensor) -> tf.Tensor:
    centred = x - tf.reduce_mean(x, -1, keepdims=True)
    spread = tf.sqrt(tf.reduce_mean(centred**2, -1, keepdims=True) + layer.epsilon)
    return centred / spread * layer.gamma + layer.beta


def convolved(layer: PatchEmbedding, pixels: tf.Tensor) -> tf.Tensor:
    side, stencils = round(pixels.shape[-1] ** 0.5), layer.stencils
    x = tf.reshape(tf.cast(pixels, "float32") * (2 / 255), (-1, side, side, 1))
    x = tf.nn.conv2d(x, tf.reshape(stencils.kernel, (8, 8, 1, -1)), 2, "VALID")
    x = tf.nn.avg_pool2d(tf.nn.relu(tf.nn.bias_add(x, stencils.bias)), 2, 2, "VALID")
    return layer.project(tf.reshape(x, (tf.shape(pixels)[0], -1, layer.project.kernel.shape[0])))


def named(prefix: str, pairs: list[KeysValues]) -> Tensors:
    return {f"{prefix}{i}": tensor for i, tensor in enumerate(keras.tree.flatten(pairs))}


def paired(prefix: str, tensors: Tensors) -> list[KeysValues]:
    flat = [tensor for name, tensor in tensors.items() if name.startswith(prefix)]
    return list(zip(flat[::2], flat[1::2]))


def encode(model: Translator, batch: Tensors) -> Tensors:
    seen = model.encode(batch)
    seen["seen_cells"] = seen.pop("cells")  # an output cannot have an input's name
    return named("picture", seen.pop("pictures")) | seen


def step(model: Translator, given: Tensors) -> Tensors:
    """`cached_step` with a cache that grows."""
    cache, grown = paired("cache", given), []

    def recall(fresh: KeysValues) -> KeysValues:
        grown.append(tuple(tf.concat(pair, 2) for pair in zip(cache[len(grown)], fresh)))
        return grown[-1]

    seen = given | {"pictures": paired("picture", given), "cells": given["seen_cells"]}
    now = tf.shape(cache[0][0])[2]
    found = model.decode(seen, given, now[None], tf.range(now + 1), None, recall)
    scores = {"log_probs": tf.nn.log_softmax(found["logits"][:, 0]), "where": found["where"][:, 0]}
    return scores | named("new_cache", grown)


def classify(model: keras.Model, given: Tensors) -> Tensors:
    return {"scores": model(given["cuts"])}


def export(
    name: str, function: Callable, model: keras.Model, specs: dict[str, Any]
) -> dict[str, Any]:
    """Write one graph, and return the shapes and types of its outputs."""
    weights = {f"weight{i:04}": tf.TensorSpec(w.shape) for i, w in enumerate(model.weights)}
    signature = [tf.TensorSpec(s.shape, s.dtype, key) for key, s in (specs | weights).items()]

    @tf.function(input_signature=signature, autograph=False)
    def traced(*args: tf.Tensor) -> Tensors:
        with keras.StatelessScope(list(zip(model.weights, args[len(specs) :]))):
            return function(model, dict(zip(specs, args)))

    proto, _ = tf2onnx.convert.from_function(traced, signature, opset=17)
    graph = proto.graph
    used = {key for node in graph.node for key in node.input}
    for given in list(graph.input):
        if given.name in weights or given.name not in used:
            graph.input.remove(given)
        if given.name in used & weights.keys():
            stored = graph.initializer.add(name=given.name, dims=weights[given.name].shape)
            stored.data_type, stored.data_location = stored.FLOAT, stored.EXTERNAL
            stored.external_data.add(key="location", value="none")
    onnx.save(proto, GRAPHS / f"{name}.onnx")
    return traced.get_concrete_function().structured_outputs


def main() -> None:
    logging.disable(logging.WARNING)
    model, spec = load_model(READER_WEIGHTS), tf.TensorSpec
    c = model.config
    picture = {
        "patches": spec((None, None, c.window**2), "uint8"),
        "cells": spec((None, None, 2), "int32"),
        "patch_mask": spec((None, None), "bool"),
    }
    text = {name: spec((None, 1), "int32") for name in ("tokens", "anchor", "depth")}
    text |= {"rings": spec((None, 1, 9), "int32"), "taken_at": spec((None, None), "int32")}
    slots = spec((None, c.heads, None, c.width // c.heads))
    GRAPHS.mkdir(exist_ok=True)
    # The first of these would hide layer normalisation from ONNX Runtime.
    tf2onnx.optimizer._optimizers.pop("global_pool_optimizer")
    for name, small in (("labels", train_closeups.network()), ("wedges", train_wedges.network())):
        export(name, classify, small, {"cuts": spec(small.input_shape)})
    with (
        patch("keras.ops.shape", shape),
        patch("bms_course.attention.masked_softmax", softmax_over_ink),
        patch("keras.ops.einsum", dot_products),
        patch("keras.layers.Dense.call", dense),
        patch("keras.layers.LayerNormalization.call", normalised),
        patch("bms_course.patches.PatchEmbedding.call", convolved),
    ):
        seen = export("encode", encode, model, picture)
        export(
            "step", step, model, seen | text | named("cache", [(slots, slots)] * c.decoder_layers)
        )
    (GRAPHS / "shape.json").write_text(json.dumps(shape_of(*read_model(READER_WEIGHTS))) + "\n")


if __name__ == "__main__":
    main()
