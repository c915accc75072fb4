"""Train the classifier of `reader.closeups` that tells wedges from plain and wavy bonds.

    python tools/train_wedges.py -o FILE [--pictures N] [--steps N] [--exclude TABLE]...

The defaults made the shipped weights, in about ten minutes of two CPU cores.
"""

from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from classifiers import (
    BATCH,
    arguments,
    as_seen,
    classifier,
    drawn_with_centre,
    entropy,
    fitted,
    gathered,
    misses,
)
from PIL import Image

from bms_course.files import save_arrays
from bms_course.reader.closeups import BOND_HEIGHT, BOND_WIDTH, WEDGES, bond_closeup, wedge_sites

if TYPE_CHECKING:
    import keras

PICTURES, STEPS = 18_000, 10_000
STYLES = {"patent": 30, "wavy": 14, "paper": 28, "indigo": 7, "competition": 21}
REVERSED = str.maketrans("<>", "><")


class Bond(NamedTuple):
    ink: Image.Image
    ends: np.ndarray  # [2, 2]: where it starts and where it ends
    bond_length: float
    token: str


def network() -> "keras.Model":
    """Close-ups [batch, BOND_HEIGHT, BOND_WIDTH, 1] to a score for each of `WEDGES`."""
    convolutions = (16, 5, 2), (32, 3, 2), (48, 3, 2)
    return classifier((BOND_HEIGHT, BOND_WIDTH), convolutions, 64, len(WEDGES))


def bonds(seed: int, pictures: int, exclude: Collection[str]) -> list[Bond]:
    rng, found = Random(f"wedges {seed}"), []
    for style in rng.choices([*STYLES], [*STYLES.values()], k=pictures):
        ink, walk, xy, length = as_seen(partial(drawn_with_centre, rng, style), rng, exclude)
        in_rings = walk.ring_atoms()
        for start, end, token in (walk.bonds[number] for number in wedge_sites(walk)):
            if token or (style == "wavy" and not {start, end} <= in_rings) or rng.random() < 0.3:
                found.append(Bond(ink, xy[[start, end]], length, token))
    return found


def batches(found: list[Bond]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each bond from either end and in a mirror or not, as far off as the translator may point."""
    rng = np.random.default_rng(0)
    while True:
        cuts, tokens = [], []
        shifts = np.stack([misses(rng, 0.25), misses(rng, 0.25)], axis=1)
        for i, shift in zip(rng.integers(len(found), size=BATCH), shifts):
            (ink, ends, length, token), (way, side) = found[i], rng.choice((1, -1), 2)
            cuts.append(bond_closeup(ink, *(ends + shift * length)[::way])[::side])
            tokens.append(WEDGES.index(token if way == 1 else token.translate(REVERSED)))
        yield np.stack(cuts)[..., None], np.array(tokens)


def train_wedges(path: Path, pictures: int, steps: int, exclude: Collection[str]) -> None:
    weights = fitted(network, entropy, batches(gathered(bonds, pictures, exclude)), steps)
    save_arrays(path, "closeups", 1, {"tokens": WEDGES}, weights)


if __name__ == "__main__":
    train_wedges(*arguments(__doc__, PICTURES, STEPS))
