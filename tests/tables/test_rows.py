import pytest
from hypothesis import given
from hypothesis import strategies as st

from bms_course.files import InputError
from bms_course.tables import Label, read_labels, write_table
from bms_course.tables.rows import check_name


@given(st.text("=+-@'\",;é0a", min_size=1, max_size=6))
def test_any_text_survives_and_none_becomes_a_formula(tmp_path_factory, image_id):
    path = tmp_path_factory.getbasetemp() / "ids.csv"
    write_table(path, ("image_id", "InChI"), [(image_id, image_id)])
    assert read_labels(path, answers=True) == {image_id: Label(image_id)}
    assert path.read_text("utf-8").splitlines()[1].removeprefix('"')[0] not in "=+-@"


@pytest.mark.parametrize("name", ["t.csv", "t.tsv", "t.csv.gz", "t.xlsx"])
def test_awkward_ids_survive_every_format(tmp_path, name):
    ids = ["007", "1e5", "NA", "=1+1", '"a", b', "é 分子", "a\\b"]
    write_table(tmp_path / name, ("image_id", "InChI"), [(image_id, "") for image_id in ids])
    assert list(read_labels(tmp_path / name, answers=True)) == ids


def test_more_rows_than_a_sheet_holds_are_refused():
    with pytest.raises(InputError, match="a sheet holds"):
        check_name("submission.xlsx", 1_616_107)
