import pytest

from bms_course.drawing import draw
from bms_course.files import InputError


@pytest.mark.parametrize("style", ["competition", "paper"])
@pytest.mark.parametrize("turns", [0, 1])
def test_atom_positions_lie_on_the_ink(style, turns):
    drawing = draw("C1CCC2CCCC2C1", 40, noise=False, style=style, quarter_turns=turns)
    for x, y in drawing.xy.astype(int):
        assert drawing.ink[y - 1 : y + 2, x - 1 : x + 2].max() > 100


def test_what_cannot_be_labelled_is_refused():
    for smiles in ("not a molecule", "C[Hg]C"):
        with pytest.raises(InputError):
            draw(smiles)
