"""Train the classifier of `bms_course.closeups` on drawn labels.

    python tools/train_closeups.py -o FILE [--pictures N] [--steps N] [--exclude TABLE]...

The defaults made the shipped weights, in about half an hour of two CPU cores.
"""

import argparse
import io
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed
from PIL import Image, ImageFilter

from bms_course.closeups import HEIGHT, TURN_SHARES, TURNS, WIDTH, closeup
from bms_course.course import quiet_start
from bms_course.drawing import Drawing, Recipe, draw, paper_drawing, random_drawing
from bms_course.files import InputError, save_arrays
from bms_course.inchi import skeleton
from bms_course.molecules import invent, with_words
from bms_course.pictures import load_picture
from bms_course.shrinking import for_reading
from bms_course.smiles import ATOMS, NOTHING, walk_of
from bms_course.tables import read_skeletons

if TYPE_CHECKING:
    import keras

TOKENS = [token for token in ATOMS if token != NOTHING]
PICTURES, STEPS, BATCH = 45_000, 14_000, 128


class Spot(NamedTuple):
    """One atom of a picture."""

    ink: Image.Image
    xy: np.ndarray
    bond_length: float
    token: str


def network() -> "keras.Model":
    """Close-ups [batch, HEIGHT, WIDTH, 1] to a score for each of `TURNS` and `TOKENS`."""
    import keras
    from keras import layers

    stack = [keras.Input((HEIGHT, WIDTH, 1))]
    for filters, size, stride in ((24, 5, 2), (48, 3, 2), (64, 3, 2), (96, 3, (2, 1))):
        stack.append(layers.Conv2D(filters, size, stride, "same", use_bias=False))
        stack += [layers.BatchNormalization(momentum=0.95), layers.ReLU()]
    stack += [layers.Flatten(), layers.Dense(192, use_bias=False)]
    stack += [layers.BatchNormalization(momentum=0.95), layers.ReLU()]
    return keras.Sequential([*stack, layers.Dense(len(TURNS) + len(TOKENS))])


def _drawing(rng: Random) -> Drawing:
    """Small molecules, which have the most labels for the time that they take to draw."""
    kind, recipe = rng.random(), Recipe((6, 20), shrunk=rng.random() < 0.4)
    if kind < 0.04:
        return random_drawing(Recipe((10, 30), resampled=0.6), rng)
    if kind < 0.6:
        return paper_drawing(recipe, recipe.atoms, 0, rng, r_groups=kind < 0.22)
    smiles, length = with_words(invent(rng, (5, 9), stereo=False), rng, 7), rng.randint(26, 36)
    return draw(smiles, length, rng.getrandbits(32), style="words", oversample=60 / length)


def _worn(ink: np.ndarray, rng: Random) -> np.ndarray:
    """The picture as the loader sees it, at times blurred or saved as a poor JPEG."""
    image, wear = Image.fromarray(255 - ink), rng.random()
    if wear < 0.08:
        image.save(file := io.BytesIO(), "JPEG", quality=rng.randint(25, 70))
        return load_picture(file.getvalue())
    return load_picture(image.filter(ImageFilter.GaussianBlur(0.6)) if wear < 0.16 else image)


def spots(seed: int, pictures: int, exclude: Collection[str]) -> list[Spot]:
    rng, found = Random(f"closeups {seed}"), []
    while pictures:
        with suppress(InputError, ValueError, RuntimeError):
            drawing = _drawing(rng)
            if skeleton(drawing.inchi) in exclude:
                continue
            ink, zoom, margin = for_reading(_worn(drawing.ink, rng), drawing.bond_length)
            image, walk = Image.fromarray(ink), walk_of(drawing.smiles)
            bonds = Counter(atom for bond in walk.bonds for atom in bond[:2])
            for i, (token, xy) in enumerate(zip(walk.atoms, drawing.xy * zoom + margin)):
                if token != "C" or bonds[i] < 2 or rng.random() < 0.15:
                    found.append(Spot(image, xy, drawing.bond_length * zoom, token))
            pictures -= 1
    return found


def batches(found: list[Spot]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Rare labels are shown more often, and all as far off as the translator may point."""
    rng, counts = np.random.default_rng(0), Counter(spot.token for spot in found)
    shares = np.cumsum([counts[spot.token] ** -0.4 for spot in found])
    while True:
        chosen = [found[i] for i in shares.searchsorted(rng.uniform(0, shares[-1], BATCH))]
        shifts = np.clip(rng.standard_t(4, (BATCH, 2)) * 0.05, -0.25, 0.25)
        zooms = np.exp(rng.normal(0, 0.1, BATCH))
        turns, cuts = rng.choice(len(TURNS), BATCH, p=TURN_SHARES), []
        for (ink, xy, length, _), shift, zoom, turn in zip(chosen, shifts, zooms, turns):
            x, y = xy + shift * length
            x, y = {0: (x, y), 1: (y, ink.width - x), -1: (ink.height - y, x)}[TURNS[turn]]
            cuts.append(closeup(ink.rotate(90 * TURNS[turn], expand=True), x, y, zoom * length))
        tokens = [TOKENS.index(spot.token) for spot in chosen]
        yield np.stack(cuts)[..., None], np.column_stack([turns, tokens])


def train_closeups(path: Path, pictures: int, steps: int, exclude: Collection[str]) -> None:
    jobs = (delayed(spots)(at, min(500, pictures - at), exclude) for at in range(0, pictures, 500))
    found = [spot for part in Parallel(-1)(jobs) for spot in part]
    print(f"{len(found)} labels in {pictures} pictures", flush=True)
    quiet_start()
    import keras

    keras.utils.set_random_seed(0)
    model, entropy = network(), keras.losses.SparseCategoricalCrossentropy(from_logits=True)

    def loss(truth: Any, scores: Any) -> Any:
        turn = entropy(truth[:, 0], scores[:, : len(TURNS)])
        return 0.3 * turn + entropy(truth[:, 1], scores[:, len(TURNS) :])

    rate = keras.optimizers.schedules.CosineDecay(0.003, steps)
    model.compile(keras.optimizers.AdamW(rate, 0.05), loss)
    model.fit(batches(found), steps_per_epoch=steps // 20, epochs=20, verbose=2)
    weights = {f"{i:04}": w.astype("float16") for i, w in enumerate(model.get_weights())}
    save_arrays(path, "closeups", 1, {"tokens": TOKENS}, weights)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE")
    parser.add_argument("--pictures", type=int, default=PICTURES)
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--exclude", type=Path, action="append", default=[], metavar="TABLE")
    args = parser.parse_args()
    train_closeups(args.output, args.pictures, args.steps, read_skeletons(args.exclude))


if __name__ == "__main__":
    main()
