import pytest

from bms_course.files import InputError
from bms_course.pictures import find_pictures


def test_pictures_are_found_at_any_depth_and_in_any_case(tmp_path):
    for name in ("a/b/one.png", "two.v2.JPG", "notes.txt", "a/._one.png", ".cache/three.png"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    assert list(find_pictures([tmp_path, tmp_path / "two.v2.JPG"])) == ["one", "two.v2"]


def test_two_pictures_with_one_id_are_both_named(tmp_path):
    (tmp_path / "x.png").touch()
    (tmp_path / "x.jpg").touch()
    with pytest.raises(InputError, match="x.png: has the same id, x, as .*x.jpg"):
        find_pictures([tmp_path])
