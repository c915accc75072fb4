from random import Random

import pytest
from rdkit import Chem

from bms_course.molecules.abbreviations import abbreviate
from bms_course.smiles import ABBREVIATIONS


@pytest.mark.parametrize("word", ABBREVIATIONS)
def test_every_word_can_be_drawn(word):
    mol = Chem.MolFromSmiles(f"C1CCNCC1{ABBREVIATIONS[word]}")
    assert any(
        atom.HasProp("abbreviation") and atom.GetProp("abbreviation") == word
        for seed in range(40)
        for atom in abbreviate(mol, Random(seed)).GetAtoms()
    )
