import pytest
from rdkit import Chem

from bms_course.smiles import to_inchi


def inchi_of(smiles):
    return Chem.MolToInchi(Chem.MolFromSmiles(smiles))


def test_abbreviations_and_salts_are_spelled_out():
    assert to_inchi("[OMe]C[CO2Et]") == inchi_of("COCC(=O)OCC")
    assert to_inchi("CC(=O)[O-].[Na+]") == inchi_of("CC(=O)[O-].[Na+]")


@pytest.mark.parametrize("text", ["", "C(", "C)", "C1CC", "C11", "C1C1", "F(C)C", "C==C", "Cx"])
def test_a_broken_string_is_no_molecule(text):
    assert to_inchi(text) == ""


@pytest.mark.parametrize(
    ("text", "smiles"),
    [
        ("O[C4H8]Cl", "OCCCCCl"),
        ("[C3H6](O)N", "OCCCN"),
        ("C[CO]O[Et]", "CC(=O)OCC"),
        ("[Ph][SO2]N", "NS(=O)(=O)c1ccccc1"),
    ],
)
def test_words_inside_a_chain_join_both_sides(text, smiles):
    assert to_inchi(text) == Chem.MolToInchi(Chem.MolFromSmiles(smiles))


@pytest.mark.parametrize("text", ["CC[R]", "[none]"])
def test_a_placeholder_spells_no_molecule(text):
    assert to_inchi(text) == ""
