import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem

from bms_course.drawing import RECIPES, draw, drawings
from bms_course.files import InputError
from bms_course.inchi import skeleton
from bms_course.pictures import find_pictures, load_picture
from bms_course.scale import estimate_bond_length
from bms_course.settings import SAMPLES
from bms_course.smiles import Walk, replace_tokens, to_inchi, to_molecule
from bms_course.tables import read_labels


def inchi_of(smiles):
    return Chem.MolToInchi(Chem.MolFromSmiles(smiles))


@pytest.mark.parametrize("style", ["competition", "paper"])
@pytest.mark.parametrize("turns", [0, 1])
def test_atom_positions_lie_on_the_ink(style, turns):
    drawing = draw("C1CCC2CCCC2C1", 40, noise=False, style=style, quarter_turns=turns)
    for x, y in drawing.xy.astype(int):
        assert drawing.ink[y - 1 : y + 2, x - 1 : x + 2].max() > 100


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


def test_abbreviations_and_salts_are_spelled_out():
    assert to_inchi("[OMe]C[CO2Et]") == inchi_of("COCC(=O)OCC")
    assert to_inchi("CC(=O)[O-].[Na+]") == inchi_of("CC(=O)[O-].[Na+]")


@pytest.mark.parametrize("text", ["", "C(", "C)", "C1CC", "C11", "C1C1", "F(C)C", "C==C", "Cx"])
def test_a_broken_string_is_no_molecule(text):
    assert to_inchi(text) == ""


@given(st.randoms(use_true_random=True))
def test_a_string_of_allowed_tokens_is_the_molecule_that_rdkit_reads(rng):
    walk, text = Walk(), ""
    plain = {"C", "N", "O", "=", "(", ")", "1", "2"}
    while not ("<end>" in walk.allowed() and len(text) > 8):
        if not (options := sorted(walk.allowed() & plain)) or len(text) > 60:
            return
        text += (token := rng.choice(options))
        walk.push(token)
    assert Chem.MolToSmiles(to_molecule(text)) == Chem.CanonSmiles(text)


def test_respelling_changes_only_the_atoms_and_bonds_that_it_names():
    text = "C1=CC(>O)CC:<1.Cl"
    assert replace_tokens(text, {}, {}) == text
    assert replace_tokens(text, {3: "N", 6: "Br"}, {0: "", 2: ":>", 5: ""}) == "C1CC(:>N)CC1.Br"
    assert replace_tokens("C1CC1", {}, {2: "="}) == "C1CC=1"


def test_what_cannot_be_labelled_is_refused():
    for smiles in ("not a molecule", "C[Hg]C"):
        with pytest.raises(InputError):
            draw(smiles)


def test_drawings_repeat_and_leave_out_what_is_excluded():
    first = list(drawings(5, RECIPES["mixed"]))
    assert first == list(drawings(5, RECIPES["mixed"]))
    banned = {skeleton(label.inchi) for _, _, label in first}
    again = drawings(5, RECIPES["mixed"], exclude=banned)
    assert banned.isdisjoint(skeleton(label.inchi) for _, _, label in again)


def test_every_sample_has_a_label_that_agrees_with_itself():
    labels = read_labels(SAMPLES / "train_labels.csv")
    assert labels.keys() == find_pictures([SAMPLES]).keys()
    for label in labels.values():
        xy = np.array(label.atoms.split(), float).reshape(-1, 2)
        assert to_inchi(label.smiles, xy) == label.inchi


@pytest.mark.parametrize("zoom", [1, 8])
def test_the_bond_length_is_found_at_any_size(rows, zoom):
    for _, png, label in rows[:4]:
        ink = load_picture(png).repeat(zoom, 0).repeat(zoom, 1)
        assert estimate_bond_length(ink) == pytest.approx(zoom * float(label.bond_length), rel=0.12)
