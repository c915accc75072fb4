"""Training and prediction must not depend on how a batch is shared between devices.

A process has one backend and chooses its devices once, so each backend's measurements are made by
running this file as a script, on four virtual CPU devices. The tests then read what it found.
"""

import os
import pickle
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.slow
REPLICAS, ROWS = 4, 8
SHARINGS = [(1, 2), (REPLICAS, 1), (REPLICAS, 2)]  # (replicas, parts), each compared with (1, 1)
CLIP_NORM = 0.1
PICTURES = 110  # a replica decodes 32 rows, so that all four get real ones


def make_model(devices=None, dropout=0.0):
    """The same very small translator every time. With no `devices`, it is made in no scope."""
    import keras

    from bms_course.config import Config
    from bms_course.translator import Translator

    if devices:
        with devices.scope():
            return make_model(None, dropout)
    keras.utils.set_random_seed(0)
    sizes = {"width": 16, "heads": 2, "hidden": 16, "page": (32, 64), "max_tokens": 6}
    depths = {"vit_blocks": 1, "encoder_layers": 0, "decoder_layers": 1}
    return Translator(Config(dropout=dropout, **sizes, **depths))


def make_trainer(devices, dropout=0.0):
    from bms_course.training import Plan, Trainer

    plan = Plan(10, ROWS, "muon", "trapezoid", 0.01, 2, weight_decay=0.02, clip_norm=CLIP_NORM)
    return Trainer(make_model(devices, dropout), plan, devices)


def make_batch(config, lengths, seed=0, alike=False):
    """Random pictures with labels of these lengths, filled to ROWS rows."""
    from bms_course.batches import collate
    from bms_course.scale import frame

    rng, examples = np.random.default_rng(0), []
    for length in lengths:
        ink = 255 * (rng.random(config.page) < 0.1).astype(np.uint8)
        ids = rng.integers(4, 100, length + 1, dtype=np.int32)
        examples.append({**frame(ink, config).inputs, "tokens": ids[:-1], "targets": ids[1:]})
    return collate(examples[:1] * ROWS if alike else examples, config, ROWS, seed)


def flat(tensors):
    from keras import ops

    return np.concatenate([ops.convert_to_numpy(tensor).ravel() for tensor in tensors])


def copies(variable):
    """What each device holds of a variable."""
    if hasattr(variable.value, "addressable_shards"):
        return [np.asarray(shard.data) for shard in variable.value.addressable_shards]
    return [part.numpy() for part in getattr(variable.value, "values", [variable.value])]


def measure_steps(trainer, parts):
    """Two steps on a batch with unequal labels and an empty row. Puts the trainer back after."""
    from keras import ops

    from bms_course.distribution import accumulate

    model, optimizer = trainer.model, trainer.optimizer
    saved = [(v, ops.convert_to_numpy(v)) for v in [*model.weights, *optimizer.variables]]
    trainer.plan = replace(trainer.plan, batch_size=ROWS * parts, parts=parts)
    batch, before = make_batch(model.config, [2, 3, 5, 8, 13, 21, 24]), flat(model.weights)
    # A weightless copy of each row gives a part the whole batch's shape: nothing compiles again.
    batch = {name: np.repeat(array, parts, axis=0) for name, array in batch.items()}
    batch["weights"][np.arange(ROWS * parts) % parts > 0] = 0
    found = {"gradients": flat(accumulate(trainer._gradients, trainer.devices, batch, parts)[0])}
    found["metrics"] = [trainer.step(batch) for _ in range(2)]
    found["update"] = flat(model.weights) - before
    found["averages"] = flat(v for v in optimizer.variables if v.ndim)
    found["iterations"] = int(ops.convert_to_numpy(optimizer.iterations))
    found["copies"] = [copies(v) for v in model.weights]
    for variable, value in saved:
        variable.assign(value)
    return found


def replica_losses(trainer, seed):
    """Each replica's loss, when all of them have the same rows."""
    batch, losses = make_batch(trainer.model.config, [20], seed, alike=True), []
    for replica in range(trainer.devices.replicas):
        mine = np.arange(ROWS) * trainer.devices.replicas // ROWS == replica
        only = {**batch, "weights": batch["weights"] * mine[:, None]}
        losses.append(float(trainer._gradients(trainer.devices.spread(only))[1]["loss"]))
    return losses


def measure_texts(devices):
    """What a model writes, by number of beams. Like a loaded one, it was made in no scope."""
    from bms_course.prediction import Predictor
    from bms_course.settings import SAMPLES

    pictures = sorted(SAMPLES.rglob("*.png"))[:PICTURES]
    predictor, found = Predictor(make_model(), devices=devices), {}
    for predictor.beams in (1, 4):
        found[predictor.beams] = [(r.text, r.confidence) for r in predictor(pictures)]
    return found


def measure():
    from bms_course.course import quiet_start

    quiet_start()
    import keras
    import tensorflow as tf

    from bms_course.distribution import JaxDevices, TensorFlowDevices, detect

    if keras.backend.backend() == "jax":
        import jax

        one, two = (JaxDevices(jax.devices()[:count]) for count in (1, 2))
    else:
        virtual = [tf.config.LogicalDeviceConfiguration()] * REPLICAS
        tf.config.set_visible_devices([], "GPU")
        tf.config.set_logical_device_configuration(tf.config.list_physical_devices()[0], virtual)
        tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": True})  # slow
        one = TensorFlowDevices()
        adding = tf.distribute.ReductionToOneDevice()  # the default allows one group size a process
        two = TensorFlowDevices(tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"], adding))
    every = detect()
    found = {"detected": (every.kind, every.replicas, detect() is every)}
    for devices in (one, every):
        found["texts", devices.replicas] = measure_texts(devices)
        trainer = make_trainer(devices)
        for parts in (1, 2):
            found[devices.replicas, parts] = measure_steps(trainer, parts)
    found["no dropout"] = replica_losses(trainer, seed=0)

    keras.config.set_dtype_policy("mixed_bfloat16")
    trainer = make_trainer(two, dropout=0.3)  # TensorFlow compiles for each replica, so only two
    model, before = trainer.model, flat(trainer.model.weights)
    found["dropout"] = [replica_losses(trainer, seed) for seed in (0, 1, 0)]
    found["bfloat16"] = {
        **trainer.step(make_batch(model.config, [2, 9, 20])),
        "update": flat(model.weights) - before,
        "dtypes": (model.compute_dtype, {v.dtype for v in model.weights}),
    }
    return found


@pytest.fixture(scope="module", params=["tensorflow", "jax"])
def found(request, tmp_path_factory):
    file = tmp_path_factory.mktemp(request.param) / "found.pickle"
    settings = {
        "KERAS_BACKEND": request.param,
        "JAX_PLATFORMS": "cpu",
        "JAX_NUM_CPU_DEVICES": str(REPLICAS),
        "JAX_DISABLE_MOST_OPTIMIZATIONS": "1",  # nearly all the time goes on compiling
    }
    command = [sys.executable, __file__, file]
    child = subprocess.run(
        command, env=os.environ | settings, capture_output=True, text=True, timeout=900
    )
    assert child.returncode == 0, child.stderr[-5000:]
    return pickle.loads(file.read_bytes())


def relative_error(found, wanted):
    return np.linalg.norm(found - wanted) / np.linalg.norm(wanted)


def test_detect_finds_every_device_once(found):
    assert found["detected"] == ("CPU", REPLICAS, True)


@pytest.mark.parametrize("sharing", SHARINGS, ids=str)
def test_gradients_and_metrics_do_not_depend_on_sharing(found, sharing):
    assert relative_error(found[sharing]["gradients"], found[1, 1]["gradients"]) < 1e-4
    for metrics, wanted in zip(found[sharing]["metrics"], found[1, 1]["metrics"], strict=True):
        assert metrics == pytest.approx(wanted, rel=1e-4)


@pytest.mark.parametrize("sharing", SHARINGS, ids=str)
def test_muon_updates_do_not_depend_on_sharing(found, sharing):
    shared, wanted = found[sharing], found[1, 1]
    assert np.linalg.norm(wanted["gradients"]) > 2 * CLIP_NORM  # so clipping is tested too
    assert relative_error(shared["update"], wanted["update"]) < 1e-2
    # Muon's update ignores the gradient's scale. Its running averages do not.
    assert relative_error(shared["averages"], wanted["averages"]) < 1e-3
    assert shared["iterations"] == 2


def test_every_replica_ends_with_the_same_weights(found):
    for held in found[REPLICAS, 2]["copies"]:
        assert len(held) == REPLICAS
        assert all(np.array_equal(copy, held[0]) for copy in held)


def test_dropout_differs_between_replicas(found):
    assert np.ptp(found["no dropout"]) < 1e-6  # so that any difference below is dropout's
    assert np.ptp(found["dropout"][0]) > 1e-4


def test_dropout_differs_between_steps_and_follows_the_seed(found):
    first, second, first_again = found["dropout"]
    assert not set(first) & set(second)
    assert first == first_again


def test_a_mixed_bfloat16_step_is_finite(found):
    step = found["bfloat16"]
    assert step["dtypes"] == ("bfloat16", {"float32"})
    assert np.isfinite(step["loss"]) and step["loss"] > 0
    assert np.isfinite(step["update"]).all() and step["update"].any()


@pytest.mark.parametrize("beams", [1, 4])
def test_predictions_do_not_depend_on_replicas(found, beams):
    texts, confidences = zip(*found["texts", REPLICAS][beams])
    wanted_texts, wanted_confidences = zip(*found["texts", 1][beams])
    assert len(texts) == PICTURES and len(set(texts)) > 3  # or rows could be swapped unseen
    assert texts == wanted_texts
    np.testing.assert_allclose(confidences, wanted_confidences, rtol=1e-3)


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(pickle.dumps(measure()))
