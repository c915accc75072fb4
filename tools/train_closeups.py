"""Train the classifier of `reader.closeups` on drawn labels.

    python tools/train_closeups.py -o FILE [--pictures N] [--steps N] [--exclude TABLE]...

The defaults take a little over an hour of two CPU cores. The model card says how the shipped
weights differ.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple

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

from bms_course.drawing import Drawing, Recipe, draw
from bms_course.drawing.recipes import paper_drawing, random_drawing
from bms_course.files import save_arrays
from bms_course.molecules import add_abbreviable_groups, invent
from bms_course.reader.closeups import HEIGHT, TURN_SHARES, TURNS, WEDGES, WIDTH, closeup
from bms_course.smiles import ATOMS, NOTHING

if TYPE_CHECKING:
    import keras

TOKENS = [token for token in ATOMS if token != NOTHING]
PICTURES, STEPS = 80_000, 32_000
ROUGH = 0.22  # the share in the competition's style, whose lines and letters are broken


class Spot(NamedTuple):
    """One atom of a picture."""

    ink: Image.Image
    xy: np.ndarray
    bond_length: float
    token: str
    tip: bool  # whether it is a carbon at the wide end of a wedge
    rough: bool


def network() -> "keras.Model":
    """Close-ups [batch, HEIGHT, WIDTH, 1] to a score for each of `TURNS` and `TOKENS`."""
    filters = (24, 5, 2), (48, 3, 2), (64, 3, 2), (96, 3, (2, 1))
    return classifier((HEIGHT, WIDTH), filters, 192, len(TURNS) + len(TOKENS))


def _drawing(rng: Random, rough: bool) -> Drawing:
    """Small molecules, which have the most labels for the time that they take to draw."""
    if rough:
        return random_drawing(Recipe((8, 26), resampled=0.7), rng)
    if rng.random() < 0.13:  # the end of a hashed wedge is easily taken for a *
        return drawn_with_centre(rng, rng.choice(("paper", "paper", "paper", "patent")))
    kind, recipe = rng.random(), Recipe((6, 20), shrunk=rng.random() < 0.4)
    if kind < 0.6:
        return paper_drawing(recipe, recipe.atoms, 0, rng, r_groups=kind < 0.22)
    smiles, length = (
        add_abbreviable_groups(invent(rng, (5, 9), stereo=False), rng, 7),
        rng.randint(26, 36),
    )
    return draw(smiles, length, rng.getrandbits(32), style="words", oversample=60 / length)


def spots(seed: int, pictures: int, exclude: Collection[str]) -> list[Spot]:
    rng, found = Random(f"closeups {seed}"), []
    for _ in range(pictures):
        rough = rng.random() < ROUGH
        ink, walk, places, length = as_seen(partial(_drawing, rng, rough), rng, exclude)
        bonds = Counter(atom for bond in walk.bonds for atom in bond[:2])
        in_rings = walk.ring_atoms()
        tips = {bond[bond[2][-1] == ">"] for bond in walk.bonds if bond[2] in WEDGES[1:]}
        for i, (token, xy) in enumerate(zip(walk.atoms, places)):
            if (
                token != "C"
                or bonds[i] < 2
                or i in tips
                or rng.random() < (0.1 if i in in_rings else 0.6)
            ):
                found.append(Spot(ink, xy, length, token, token == "C" and i in tips, rough))
    return found


def batches(found: list[Spot]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Rare labels are shown more often, and all as far off as the translator may point."""
    rng = np.random.default_rng(0)
    counts = Counter((spot.token, spot.tip) for spot in found if not spot.rough)
    rough = np.array([spot.rough for spot in found])
    # A rough letter is often a guess, so those keep their true odds: F is far likelier than I.
    shares = np.array([0 if s.rough else counts[s.token, s.tip] ** -0.4 for s in found])
    shares = np.cumsum((1 - ROUGH) * shares / shares.sum() + ROUGH * rough / max(rough.sum(), 1))
    while True:
        chosen = [found[i] for i in shares.searchsorted(rng.uniform(0, shares[-1], BATCH))]
        zooms = np.exp(rng.normal(0, 0.1, BATCH))
        turns, cuts = rng.choice(len(TURNS), BATCH, p=TURN_SHARES), []
        for (ink, xy, length, *_), shift, zoom, turn in zip(chosen, misses(rng, 0.4), zooms, turns):
            x, y = xy + shift * length
            if turn:
                x, y = (y, ink.width - x) if TURNS[turn] == 1 else (ink.height - y, x)
                ink = ink.rotate(90 * TURNS[turn], expand=True)
            cuts.append(closeup(ink, x, y, zoom * length))
        tokens = [TOKENS.index(spot.token) for spot in chosen]
        yield np.stack(cuts)[..., None], np.column_stack([turns, tokens])


def train_closeups(path: Path, pictures: int, steps: int, exclude: Collection[str]) -> None:
    found = gathered(spots, pictures, exclude)

    def loss(truth: Any, scores: Any) -> Any:
        turn = entropy(truth[:, 0], scores[:, : len(TURNS)])
        return 0.3 * turn + entropy(truth[:, 1], scores[:, len(TURNS) :])

    weights = fitted(network, loss, batches(found), steps)
    save_arrays(path, "closeups", 1, {"tokens": TOKENS}, weights)


if __name__ == "__main__":
    train_closeups(*arguments(__doc__, PICTURES, STEPS))
