"""The Keras ResNet-18 against plain NumPy in PyTorch's layout. It downloads the weights once."""

import numpy as np
import pytest
from keras import ops
from numpy.lib.stride_tricks import sliding_window_view

from bms_course.course.imagenet import imagenet_input, load_resnet18, resnet18_weights

pytestmark = pytest.mark.slow


def windows(x, size, stride, fill=0.0):
    """[channels, height, width] to [channels, rows, columns, size, size], padded evenly."""
    padded = np.pad(x, [(0, 0), *[(size // 2, size // 2)] * 2], constant_values=fill)
    return sliding_window_view(padded, (size, size), (1, 2))[:, ::stride, ::stride]


def reference(x, saved):
    def layer(x, conv, norm, stride=1):
        kernel = saved[f"{conv}.weight"]
        y = np.tensordot(kernel, windows(x, kernel.shape[-1], stride), ((1, 2, 3), (0, 3, 4)))
        names = "running_mean", "running_var", "weight", "bias"
        mean, variance, gain, shift = (saved[f"{norm}.{name}"][:, None, None] for name in names)
        return (y - mean) / np.sqrt(variance + 1e-5) * gain + shift

    x = windows(layer(x, "conv1", "bn1", 2).clip(0), 3, 2, -np.inf).max((3, 4))
    for stage, block in np.ndindex(4, 2):
        at, stride = f"layer{stage + 1}.{block}", 2 if stage and not block else 1
        inner = layer(x, f"{at}.conv1", f"{at}.bn1", stride).clip(0)
        kept = layer(x, f"{at}.downsample.0", f"{at}.downsample.1", 2) if stride == 2 else x
        x = (kept + layer(inner, f"{at}.conv2", f"{at}.bn2")).clip(0)
    return saved["fc.weight"] @ x.mean((1, 2)) + saved["fc.bias"]


@pytest.fixture(scope="module")
def resnet():
    return load_resnet18()


@pytest.mark.parametrize("shape", [(64, 64), (45, 70)])
def test_scores_match_numpy_by_pytorchs_conventions(resnet, shape):
    x = imagenet_input(np.random.default_rng(0).integers(256, size=(*shape, 3)))
    wanted = reference(x.transpose(2, 0, 1), resnet18_weights())
    np.testing.assert_allclose(ops.convert_to_numpy(resnet(x[None]))[0], wanted, atol=2e-3)


def test_the_parts_in_turn_are_the_whole(resnet):
    x = pictures = imagenet_input(np.random.default_rng(1).integers(256, size=(1, 64, 64, 3)))
    for part in resnet.layers:
        x = part(x)
    assert len(resnet.layers) == 10
    np.testing.assert_allclose(*map(ops.convert_to_numpy, (x, resnet(pictures))), atol=1e-4)


def test_pixels_are_scaled_channel_by_channel():
    found = imagenet_input(np.array([[0, 0, 0], [255, 255, 255]], np.uint8))
    assert found.dtype == np.float32
    np.testing.assert_allclose(found, [[-2.118, -2.036, -1.804], [2.249, 2.429, 2.64]], atol=1e-3)
