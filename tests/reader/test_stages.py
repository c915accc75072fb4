import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps
from rdkit import Chem
from rdkit.Chem import Draw
from scipy.spatial.distance import cdist

import bms_course
from bms_course.drawing import draw
from bms_course.pictures import find_pictures
from bms_course.settings import SAMPLES
from bms_course.tables import read_labels


@pytest.fixture(scope="module")
def ibuprofen():
    return draw("CC(C)Cc1ccc(cc1)[C@H](C)C(=O)O", 40)


def test_size_margins_and_turns_do_not_change_the_answer(ibuprofen):
    image = Image.fromarray(255 - ibuprofen.ink)
    pictures = [
        image.resize((image.width * 5, image.height * 5)),
        ImageOps.expand(image, (900, 0, 10, 500), fill=255),
        image.rotate(90, expand=True),
        image.rotate(-90, expand=True),
    ]
    assert [result.inchi for result in bms_course.read(pictures)] == [ibuprofen.inchi] * 4


@pytest.mark.parametrize("turns", [1, 3])
def test_a_competition_page_on_its_side_is_read_as_if_upright(ibuprofen, turns):
    low, high = ibuprofen.xy.min(0).astype(int), ibuprofen.xy.max(0).astype(int)
    page = np.pad(ibuprofen.ink, 42)[low[1] : high[1] + 85, low[0] : high[0] + 85]
    upright, turned = bms_course.read([page, np.rot90(page, turns)])
    assert upright.inchi == turned.inchi == ibuprofen.inchi and upright.text == turned.text
    ink = np.argwhere(np.rot90(page, turns))[:, ::-1]
    assert cdist(turned.xy, ink).min(1).max() < 10


@pytest.mark.parametrize("turns", [1, 3])
def test_another_programs_page_on_its_side_is_stood_up_too(turns):
    drawn = draw("NC(=O)c1ccc(Cl)cc1NS(=O)(=O)CCBr", 60, style="indigo")
    page = np.rot90(drawn.ink, turns)
    upright, turned = bms_course.read([255 - drawn.ink, 255 - page])
    assert upright.inchi == turned.inchi == drawn.inchi and upright.text == turned.text
    assert cdist(turned.xy, np.argwhere(page)[:, ::-1]).min(1).max() < 15


def by_rdkit(smiles, size):
    return Draw.MolToImage(Chem.MolFromSmiles(smiles), size)


@pytest.mark.parametrize("size", [(300, 300), (600, 400), (1500, 1000)])
def test_small_molecules_as_rdkit_draws_them_by_default(size):
    molecules = ["c1ccncc1", "NCC(=O)O", "CN1CCC[C@H]1c1cccnc1", "[Na+].[O-]C(=O)c1ccccc1"]
    results = bms_course.read([by_rdkit(smiles, size) for smiles in molecules])
    assert [r.inchi for r in results] == [Chem.MolToInchi(Chem.MolFromSmiles(s)) for s in molecules]


def test_r_groups_and_giants_are_not_passed_off_as_other_molecules():
    pictures = [by_rdkit(f"*c1ccc(cc1)C(=O)NCCO |${word}$|", (400, 300)) for word in ("R", "R1")]
    pictures += [by_rdkit(smiles, (300, 300)) for smiles in ("*C(=O)c1cccc(C)c1", "*OC(=O)CCN")]
    pictures.append(by_rdkit("O" + "C(=O)C(Cc1ccccc1)N" * 40, (5000, 1500)))
    assert [(r.inchi, bool(r.reason)) for r in bms_course.read(pictures)] == [("", True)] * 5


@pytest.mark.parametrize("size", [(300, 300), (400, 300), (600, 400)])
def test_hashed_wedges_are_not_taken_for_r_groups(size):
    testosterone = "C[C@]12CC[C@H]3[C@@H](CCC4=CC(=O)CC[C@]34C)[C@@H]1CC[C@@H]2O"
    molecules = [testosterone, "C[C@@H](Nc1ccccc1)C(=O)O", "C[C@H](Nc1ccccc1)C(=O)O"]
    results = bms_course.read([by_rdkit(smiles, size) for smiles in molecules])
    assert [r.inchi for r in results] == [Chem.MolToInchi(Chem.MolFromSmiles(s)) for s in molecules]


def test_a_ruled_line_is_not_a_molecule_but_a_zigzag_is():
    rule = Image.new("L", (300, 300), 255)
    ImageDraw.Draw(rule).line((0, 150, 300, 150), 0, 2)
    assert [r.smiles for r in bms_course.read([rule, by_rdkit("CCCC", (300, 300))])] == ["", "CCCC"]


@pytest.mark.slow
def test_the_samples_are_read_and_broken_lines_are_not_taken_for_r_groups():
    """Most samples have other margins than the competition's, so nothing vouches for them."""
    pictures, labels = find_pictures([SAMPLES]), read_labels(SAMPLES / "train_labels.csv")
    results = dict(zip(pictures, bms_course.read(pictures)))
    assert not any("R group" in result.reason for result in results.values())
    assert sum(results[i].inchi == label.inchi for i, label in labels.items()) >= 216  # 220 of 240
