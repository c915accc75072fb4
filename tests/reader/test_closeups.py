"""Close-ups correct the labels and wedges of a reading, and only where the picture says so."""

from unittest.mock import patch

import numpy as np
import pytest
from PIL import Image

from bms_course.drawing import draw
from bms_course.reader.closeups import (
    WEDGES,
    Closeups,
    bond_closeup,
    wedge_sites,
)
from bms_course.smiles import replace_tokens, walk_of


@pytest.fixture(scope="module")
def closeups():
    return Closeups()


@pytest.fixture(scope="module")
def drawn():
    return draw("Nc1ccc(Br)cc1C(=O)NCCO", 32, style="indigo", seed=3)


def test_a_right_reading_is_left_alone(closeups, drawn):
    text, chance, unchanged, turns = closeups.check(drawn.ink, drawn.smiles, drawn.xy, 32)
    assert (text, turns) == (drawn.smiles, 0) and chance == unchanged > 0.95


@pytest.mark.parametrize("right, wrong", [("Br", "[Et]"), ("Br", "[R]"), ("N", "S"), ("Br", "C")])
def test_a_misread_label_is_corrected(closeups, drawn, right, wrong):
    misread = drawn.smiles.replace(right, wrong, 1)
    assert closeups.check(drawn.ink, misread, drawn.xy, 32).text == drawn.smiles


def test_a_label_is_never_given_more_bonds_than_it_can_have(closeups, drawn):
    bromine = drawn.xy[[token == "Br" for token in walk_of(drawn.smiles).atoms]][0]
    xy = np.array([bromine + 900, bromine, bromine + 950])
    assert "Br" not in closeups.check(drawn.ink, "CNC", xy, 32).text


@pytest.mark.parametrize("turns", [1, -1])
def test_letters_on_their_sides_show_the_turn(closeups, drawn, turns):
    (x, y), (height, width) = drawn.xy.T, drawn.ink.shape
    xy = np.column_stack((y, width - x) if turns == 1 else (height - y, x))
    assert closeups.check(np.rot90(drawn.ink, turns), drawn.smiles, xy, 32).turns == turns


@pytest.mark.parametrize("plain, skipped", [(False, 6), (True, 9)])
def test_bare_corners_are_looked_at_unless_they_are_in_a_ring(closeups, drawn, plain, skipped):
    with patch.object(closeups, "labels", wraps=closeups.labels) as graph:
        closeups.check(drawn.ink, drawn.smiles, drawn.xy, 32, plain)
    assert len(graph.call_args.args[0]["cuts"]) == len(drawn.xy) - skipped


def test_a_plain_picture_is_never_given_an_r_group(closeups):
    drawn = draw("Nc1ccc(Br)cc1C(=O)NCCO", 32, style="indigo", seed=1, r_groups=True)
    misread = drawn.smiles.replace("[R]", "F")
    assert closeups.check(drawn.ink, misread, drawn.xy, 32).text == drawn.smiles != misread
    assert "[R]" not in closeups.check(drawn.ink, misread, drawn.xy, 32, plain=True).text


def test_a_correction_leaves_the_first_reading_its_share(closeups, drawn):
    checked = closeups.check(drawn.ink, drawn.smiles.replace("Br", "Cl"), drawn.xy, 32)
    assert 0 < checked.unchanged < checked.chance and checked.unchanged + checked.chance <= 1


@pytest.mark.parametrize("style", ["paper", "patent", "indigo"])
def test_a_misread_wedge_is_corrected_unless_it_is_unclear(closeups, style):
    right = []
    for seed, hand in enumerate(("@", "@@") * 5):
        smiles = f"CC[C{hand}](O)(Cl)c1ccccc1"
        drawn = draw(smiles, 32, seed, noise=False, style=style, oversample=1.8)
        (number,) = (i for i, b in enumerate(walk_of(drawn.smiles).bonds) if b[2] in WEDGES[1:])
        for token in WEDGES:
            misread = replace_tokens(drawn.smiles, {}, {number: token})
            right.append(closeups.check(drawn.ink, misread, drawn.xy, 32).text == drawn.smiles)
    assert np.mean(right) > 0.75  # leaving them alone would score 0.2


def test_a_wavy_bond_is_not_left_as_a_hashed_wedge(closeups):
    right = []
    for seed in range(6):
        drawn = draw("CCC(O)c1ccccc1", 32, seed, noise=False, style="wavy", oversample=1.8)
        for number in wedge_sites(walk_of(drawn.smiles)):
            misread = replace_tokens(drawn.smiles, {}, {number: ":>"})
            right.append(":" not in closeups.check(drawn.ink, misread, drawn.xy, 32).text)
    assert len(right) > 10 and np.mean(right) > 0.9


def test_a_wedge_may_start_only_at_a_possible_stereocentre():
    forwards, backwards = [True, True, False, True, False], [True, False, True, False, True]
    assert wedge_sites(walk_of("CC(O)N")) == {0: backwards, 1: forwards, 2: forwards}
    assert not any(wedge_sites(walk_of(text)) for text in ("CC(C)N", "CC(=O)N", "CN(O)F", "CCN"))
    assert wedge_sites(walk_of("CS(=O)>N")) == {2: [True, False, False, False, False]}


def test_a_bond_is_laid_level_with_its_start_on_the_left():
    ink = np.zeros((100, 100), np.uint8)
    ink[68:72, 28:32], ink[38:42, 68:72] = 255, 128  # at (30, 70) and (70, 40)
    cut = bond_closeup(Image.fromarray(ink), np.array([30, 70]), np.array([70, 40]))
    assert cut[12, 8] == 1 and cut[12, 40] == pytest.approx(0.5, abs=0.02)
    assert not cut[:9].any() and not cut[15:].any()
