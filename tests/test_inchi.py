from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem

from bms_course.files import InputError
from bms_course.inchi import END, PAD, START, UNKNOWN, Tokenizer, pad, score, skeleton
from bms_course.molecules import invent

TOKENIZER = Tokenizer()


@pytest.mark.parametrize(
    "smiles",
    [
        "[Na+].[Cl-]",
        "[H+]",
        "[H][H]",
        "[2H]O[3H]",
        "[13CH3][C@H](N)C(=O)[O-].[NH4+]",
        "C[N+](C)(C)C.C[N+](C)(C)C.[O-]S(=O)(=O)[O-]",
        "C[C@H](O)C(C)Cl",
        "C/C=C/C=CC",
        "C[C@H]([2H])O.O.O",
        "[Co+2].[Cs+].[Sn].[U]",
        "C" * 400,
    ],
)
def test_unusual_inchis_round_trip(smiles):
    inchi = Chem.MolToInchi(Chem.MolFromSmiles(smiles))
    assert inchi and TOKENIZER.decode(TOKENIZER.encode(inchi)) == inchi


@given(st.integers(0, 10**6))
def test_random_inchis_round_trip(seed):
    inchi = Chem.MolToInchi(Chem.MolFromSmiles(invent(Random(seed), salts=True)))
    assert TOKENIZER.decode(TOKENIZER.encode(inchi)) == inchi


@given(st.text())
def test_no_character_is_ever_dropped(text):
    assert "".join(TOKENIZER.split(text)) == text


def test_an_unknown_character_is_named():
    with pytest.raises(InputError, match="'€' at position 10"):
        TOKENIZER.encode("InChI=1S/C€")
    assert TOKENIZER.encode("€", allow_unknown=True) == [START, UNKNOWN, END]


@pytest.mark.parametrize("bad", [-1, len(TOKENIZER)])
def test_an_id_outside_the_vocabulary_is_refused(bad):
    with pytest.raises(InputError, match="outside the vocabulary"):
        TOKENIZER.decode([bad])


def test_padding_never_cuts():
    assert pad([[5], [6, 7]]).tolist() == [[5, PAD], [6, 7]]
    with pytest.raises(InputError, match="3 tokens"):
        pad([[5, 6, 7]], 2)


def test_the_score_counts_characters():
    assert score(["C", "Cl"], ["C", "Br"]) == {"levenshtein": 1.0, "exact": 0.5}


def test_stereoisomers_share_a_skeleton_and_isomers_do_not():
    left, right, other = (
        skeleton(Chem.MolToInchi(Chem.MolFromSmiles(smiles)))
        for smiles in ("C[C@H](O)CC", "C[C@@H](O)CC", "CCCCO")
    )
    assert left == right != other
