"""The paper and patent styles: words, captions and pictures to refuse."""

from contextlib import suppress
from random import Random

import numpy as np
import pytest
from rdkit import Chem

from bms_course.drawing import draw
from bms_course.drawing.clutter import add_caption
from bms_course.drawing.lettering import FONTS
from bms_course.files import InputError
from bms_course.smiles import to_inchi


def test_every_font_is_installed():
    assert all(font.is_file() for font in FONTS)


@pytest.mark.parametrize("style", ["competition", "indigo", "paper", "patent"])
def test_positions_stay_on_the_ink_when_a_drawing_is_shrunk(style):
    drawn = 0
    for seed in range(12):
        with suppress(InputError):  # labels may overlap
            drawing = draw("CC1CCCC(CCOC)C1", 30, seed, noise=False, style=style, oversample=2)
            drawn += 1
            for x, y in drawing.xy.astype(int):
                assert drawing.ink[y - 4 : y + 5, x - 4 : x + 5].any()
    assert drawn > 8


@pytest.mark.parametrize("seed", range(20))
def test_a_caption_adds_ink_and_says_where_the_drawing_went(molecule, seed):
    page, (x, y) = add_caption(molecule.ink, 30, Random(seed))
    rows, columns = np.nonzero(molecule.ink)
    assert page[rows + y, columns + x].all()
    assert np.count_nonzero(page) > len(rows)


@pytest.mark.parametrize("style", ["indigo", "paper", "patent"])
def test_r_groups_leave_a_drawing_with_no_inchi(style):
    drawing = draw("CCOc1ccc(Cl)cc1", 30, seed=1, style=style, r_groups=True)
    assert drawing.inchi == "" and "[R]" in drawing.smiles


@pytest.mark.parametrize("smiles", ["[13CH3]C(=O)O", "c1cc[14cH]cc1", "CC[15NH2]"])
def test_a_heavy_atom_keeps_its_hydrogens(smiles):
    drawing = draw(smiles, 30, style="indigo")
    assert to_inchi(drawing.smiles) == Chem.MolToInchi(Chem.MolFromSmiles(smiles))
