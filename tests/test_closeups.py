"""Close-ups correct the labels of a reading, and only where the picture says so."""

import runpy
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest

from bms_course.closeups import CLOSEUP_WEIGHTS, HEIGHT, WIDTH, Closeups
from bms_course.drawing import draw
from bms_course.files import load_arrays
from bms_course.smiles import walk_of

TOOL = runpy.run_path(str(Path(__file__).parent.parent / "tools" / "train_closeups.py"))


@pytest.fixture(scope="module")
def closeups():
    return Closeups()


@pytest.fixture(scope="module")
def drawn():
    return draw("Nc1ccc(Br)cc1C(=O)NCCO", 32, style="indigo", seed=3)


def test_a_right_reading_is_left_alone(closeups, drawn):
    text, chance, turns = closeups.check(drawn.ink, drawn.smiles, drawn.xy, 32)
    assert (text, turns) == (drawn.smiles, 0) and chance > 0.95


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


def test_bare_corners_are_looked_at_unless_they_are_in_a_ring(closeups, drawn):
    with patch.object(closeups, "graph", wraps=closeups.graph) as graph:
        closeups.check(drawn.ink, drawn.smiles, drawn.xy, 32)
    assert len(graph.call_args.args[0]["cuts"]) == len(drawn.xy) - 6


def test_the_graph_computes_what_the_keras_network_does(closeups):
    _, weights = load_arrays(CLOSEUP_WEIGHTS, "closeups", 1)
    (model := TOOL["network"]()).set_weights([weights[name] for name in sorted(weights)])
    cuts = np.random.default_rng(0).random((3, HEIGHT, WIDTH, 1), np.float32) ** 8
    assert np.allclose(closeups.graph({"cuts": cuts})["scores"], model(cuts), atol=1e-2)
    assert closeups.tokens == TOOL["TOKENS"]
