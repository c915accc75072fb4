"""What train_closeups.py and train_wedges.py share. Keras is imported after the drawing is done."""

import argparse
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any

import numpy as np
from joblib import Parallel, delayed
from PIL import Image, ImageFilter

from bms_course.course import quiet_start
from bms_course.drawing import Drawing, draw
from bms_course.files import InputError
from bms_course.inchi import skeleton
from bms_course.molecules import invent
from bms_course.pictures import load_picture
from bms_course.pictures.ink import jpeg_round_trip
from bms_course.scale.shrinking import shrink_for_reading
from bms_course.smiles import Walk, walk_of
from bms_course.tables import read_skeletons

if TYPE_CHECKING:
    import keras

BATCH = 128


def drawn_with_centre(rng: Random, style: str) -> Drawing:
    """A small molecule with a stereocentre."""
    rough, smiles = style == "competition", ""
    while "@" not in smiles:
        smiles = invent(rng, rng.choice(((6, 16), (10, 24))), salts=not rough)
    smiles = smiles.replace("@", "") if style == "wavy" else smiles
    length = rng.choice((24, 25, 25, 26, 40)) if rough else rng.randint(19, 40)
    large = rng.uniform(52, 68) if style in ("patent", "wavy") else length * rng.uniform(1, 2)
    degrees = 0 if rough else rng.choice((0, 0, 30, 180, rng.uniform(0, 360)))
    return draw(smiles, length, rng.getrandbits(32), True, style, degrees, 0, large / length)


def _worn(ink: np.ndarray, rng: Random) -> np.ndarray:
    """The picture as the loader sees it, at times blurred or saved as a poor JPEG."""
    image, wear = Image.fromarray(255 - ink), rng.random()
    if wear < 0.08:
        return load_picture(jpeg_round_trip(image, rng.randint(25, 70)))
    return load_picture(image.filter(ImageFilter.GaussianBlur(0.6)) if wear < 0.16 else image)


def as_seen(
    try_drawing: Callable[[], Drawing], rng: Random, exclude: Collection[str]
) -> tuple[Image.Image, Walk, np.ndarray, float]:
    """A drawing as the reader would hold it: its ink, molecule, atoms' places and bond length."""
    while True:
        with suppress(InputError, ValueError, RuntimeError):
            drawing = try_drawing()
            if skeleton(drawing.inchi) not in exclude:
                ink, zoom, margin = shrink_for_reading(_worn(drawing.ink, rng), drawing.bond_length)
                xy, length = drawing.xy * zoom + margin, drawing.bond_length * zoom
                return Image.fromarray(ink), walk_of(drawing.smiles), xy, length


def gathered(examples: Callable[..., list], pictures: int, exclude: Collection[str]) -> list:
    """What `examples(seed, pictures, exclude)` finds in that many pictures, on all cores."""
    parts = ((at, min(500, pictures - at), exclude) for at in range(0, pictures, 500))
    found = [each for part in Parallel(-1)(delayed(examples)(*p) for p in parts) for each in part]
    print(f"{len(found)} examples in {pictures} pictures", flush=True)
    return found


def misses(rng: np.random.Generator, most: float) -> np.ndarray:
    """How far the translator may point from each of a batch of atoms, in bond lengths."""
    return np.clip(rng.standard_t(1 / most, (BATCH, 2)) * 0.05, -most, most)


def classifier(
    size: tuple[int, int], convolutions: Sequence[tuple], hidden: int, classes: int
) -> "keras.Model":
    """Each of the `convolutions` is its number of filters, their size and their stride."""
    import keras
    from keras import layers

    stack = [keras.Input((*size, 1))]
    for convolution in convolutions:
        stack.append(layers.Conv2D(*convolution, "same", use_bias=False))
        stack += [layers.BatchNormalization(momentum=0.95), layers.ReLU()]
    stack += [layers.Flatten(), layers.Dense(hidden, use_bias=False)]
    stack += [layers.BatchNormalization(momentum=0.95), layers.ReLU()]
    return keras.Sequential([*stack, layers.Dense(classes)])


def entropy(truth: Any, scores: Any) -> Any:
    from keras.losses import sparse_categorical_crossentropy

    return sparse_categorical_crossentropy(truth, scores, from_logits=True)


def fitted(network: Callable, loss: Callable, batches: Iterator, steps: int) -> dict[str, Any]:
    """The trained weights, under the names by which the graphs know them."""
    quiet_start()
    import keras

    keras.utils.set_random_seed(0)
    model, rate = network(), keras.optimizers.schedules.CosineDecay(0.003, steps)
    model.compile(keras.optimizers.AdamW(rate, 0.05), loss)
    reports = min(steps, 20)
    model.fit(batches, steps_per_epoch=steps // reports, epochs=reports, verbose=2)
    return {f"{i:04}": w.astype("float16") for i, w in enumerate(model.get_weights())}


def arguments(description: str, pictures: int, steps: int) -> tuple[Path, int, int, set[str]]:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE")
    parser.add_argument("--pictures", type=int, default=pictures)
    parser.add_argument("--steps", type=int, default=steps)
    parser.add_argument("--exclude", type=Path, action="append", default=[], metavar="TABLE")
    args = parser.parse_args()
    return args.output, args.pictures, args.steps, read_skeletons(args.exclude)
