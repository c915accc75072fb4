import re

import numpy as np
import pytest
from rdkit import Chem

from bms_course.drawing import draw
from bms_course.smiles import to_inchi


def inchi_of(smiles):
    return Chem.MolToInchi(Chem.MolFromSmiles(smiles))


def test_mirroring_the_positions_gives_the_mirror_image_molecule():
    drawing = draw("C[C@H](N)C(=O)O")
    assert to_inchi(drawing.smiles, drawing.xy) == inchi_of("C[C@H](N)C(=O)O")
    assert to_inchi(drawing.smiles, drawing.xy * (-1, 1)) == inchi_of("C[C@@H](N)C(=O)O")
    assert to_inchi(drawing.smiles) == inchi_of("CC(N)C(=O)O")


def test_double_bond_geometry_comes_from_the_positions():
    cis, trans = (np.array([(0, 1), (1, 0), (2, 0), (3, y)]) for y in (1, -1))
    assert to_inchi("CC=!CC", cis) == inchi_of(r"C/C=C\C")
    assert to_inchi("CC=!CC", trans) == inchi_of("C/C=C/C")
    assert to_inchi("CC=CC", trans) == inchi_of("CC=CC")
    with_hydrogen = np.insert(trans, 2, (0, -1), axis=0)
    assert to_inchi("CC([H])=NO", with_hydrogen) == inchi_of("C/C=N/O")


def test_a_wedge_that_starts_at_an_abbreviation_means_nothing():
    assert to_inchi("[CF3]>CO", np.array([(0, 0), (1, 1), (2, 0)])) == inchi_of("FC(F)(F)CO")


CROSS = np.array([(0, 1), (0, 0), (1, 0), (0, -1), (-1, 0)])  # F, then C, then Cl, Br and I around


@pytest.mark.parametrize(
    "text, xy",
    [
        ("F<C(Cl)(:>Br)I", CROSS),  # opposite bonds, one up and one down
        ("F<C(>Cl)(Br)I", CROSS),  # neighbouring bonds, both up
        ("F<C(>Cl)(>Br)>I", CROSS),
        ("FC(>Cl)Br", CROSS[:4]),  # the stem of a T
        ("F<C(:>Cl)Br", np.array([(0, 1), (0, 0), (0.87, -0.5), (-0.87, -0.5)])),
    ],
)
def test_wedges_that_fix_no_handedness_leave_the_centre_undefined(text, xy):
    plain = to_inchi(re.sub("[:<>]", "", text))
    for noise in np.random.default_rng(0).normal(0, 0.01, (10, *xy.shape)):
        assert to_inchi(text, xy + noise) == plain != ""


@pytest.mark.parametrize("text", ["F<C(:>Cl)(Br)I", "F<C(Cl)(>Br)I", "F<C(:>Cl)(>Br):>I"])
def test_wedges_that_agree_mean_what_one_of_them_does(text):
    one = to_inchi("F<C(Cl)(Br)I", CROSS)
    assert "/t" in one and to_inchi(text, CROSS) == one != to_inchi(text, CROSS * (1, -1))
