"""Readings are scored by how well Indigo's layout and the competition's margins fit them."""

from random import Random

import numpy as np
import pytest
from rdkit import Chem

from bms_course.drawing.indigo_style import render_indigo
from bms_course.prediction import Result
from bms_course.reader.redrawing import score_variants
from bms_course.reader.votes import Votes
from bms_course.smiles import drawing_order, to_inchi


def inchi_of(smiles):
    return Chem.MolToInchi(Chem.MolFromSmiles(smiles))


def framed(smiles, without=None, turns=0):
    """A blank page with the competition's margins, and a reading that may leave an atom out."""
    _, mol, xy = render_indigo(inchi_of(smiles), 25, Random(0))
    xy = xy - xy.min(0) + 26
    page = np.zeros(np.round(xy.max(0) + 26).astype(int)[::-1], np.uint8)
    if without is not None:
        mol = Chem.RWMol(mol)
        mol.RemoveAtom(lost := without(mol, xy))
        xy = np.delete(xy - xy[lost] % 1, lost, axis=0)  # its line lay between two rows of pixels
        for atom in mol.GetAtoms():
            atom.SetNoImplicit(False)
        mol.UpdatePropertyCache(strict=False)
    for _ in range(turns):
        page, xy = np.rot90(page), np.column_stack([xy[:, 1], page.shape[1] - xy[:, 0]])
    text, order = drawing_order(mol, xy)
    return page, text, xy[order], to_inchi(text, xy[order])


def level_methyl(mol, xy):
    pairs = mol.GetSubstructMatches(Chem.MolFromSmarts("[#6D1]-*"))
    return next(end for end, stem in pairs if abs(xy[end] - xy[stem]).min() < 0.1)


TOLYL = "Cc1ccc(cc1)C(=O)NCCO"


@pytest.mark.parametrize("turns", [0, 1, 3])
def test_the_true_reading_fits_however_the_page_is_turned(turns):
    first, *variants = score_variants(*framed(TOLYL, turns=turns))
    assert first.weight == 1 and all(variant.weight < 0.2 for variant in variants)
    assert first.turns % 4 == turns


def test_another_layout_of_the_same_molecule_does_not_fit():
    page, text, xy, inchi = framed(TOLYL)
    assert score_variants(page, text, (page.shape[1], 0) + xy * (-1, 1), inchi)[0].weight < 0.05


@pytest.mark.parametrize("turns", [0, 1])
def test_a_methyl_that_left_no_ink_is_found(turns):
    smiles = "CCCCCCc1ccccc1C"
    found = score_variants(*framed(smiles, level_methyl, turns))
    weights = {variant.inchi: variant.weight for variant in found[1:]}
    assert weights[inchi_of(smiles)] == max(weights.values()) > found[0].weight


def test_no_methyl_is_added_where_there_is_ink():
    page, *reading = framed("CCCCCCc1ccccc1C", level_methyl)
    assert len(score_variants(page + 255, *reading)) == 1


def test_a_page_with_other_margins_or_bonds_is_not_judged():
    page, text, xy, inchi = framed(TOLYL)
    assert score_variants(np.pad(page, 60), text, xy + 60, inchi) is None
    assert score_variants(page[20:-20, 20:-20], text, xy - 20, inchi) is None
    assert score_variants(np.zeros(np.multiply(page.shape, 2)), text, 2 * xy, inchi) is None


def test_a_strong_minority_for_an_r_group_stops_an_answer():
    page, text, xy, inchi = framed(TOLYL)
    for share, answer in ((0.05, inchi), (0.2, "")):
        votes = Votes(page, 25)
        votes.add_view(
            [Result(inchi, TOLYL, 0.5, "", text, xy), Result(confidence=share, reason="R")]
        )
        assert votes.verdict().inchi == answer
