import pytest

from bms_course.pictures import load_picture
from bms_course.scale import estimate_bond_length


@pytest.mark.parametrize("zoom", [1, 8])
def test_the_bond_length_is_found_at_any_size(rows, zoom):
    for _, png, label in rows[:4]:
        ink = load_picture(png).repeat(zoom, 0).repeat(zoom, 1)
        assert estimate_bond_length(ink) == pytest.approx(zoom * float(label.bond_length), rel=0.12)
