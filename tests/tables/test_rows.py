from hypothesis import given
from hypothesis import strategies as st

from bms_course.tables import Label, read_labels, write_table


@given(st.text("=+-@'\",;é0a", min_size=1, max_size=6))
def test_any_text_survives_and_none_becomes_a_formula(tmp_path_factory, image_id):
    path = tmp_path_factory.getbasetemp() / "ids.csv"
    write_table(path, ("image_id", "InChI"), [(image_id, image_id)])
    assert read_labels(path, answers=True) == {image_id: Label(image_id)}
    assert path.read_text("utf-8").splitlines()[1].removeprefix('"')[0] not in "=+-@"
