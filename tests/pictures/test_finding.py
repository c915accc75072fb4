import pytest
from PIL import Image, TiffImagePlugin

from bms_course.files import InputError
from bms_course.pictures import find_pictures, load_picture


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


def test_a_thumbnail_is_not_a_page(tmp_path):
    with TiffImagePlugin.AppendingTiffWriter(tmp_path / "scan.tif", True) as file:
        for side, kind in ((8, 1), (64, 0)):
            Image.new("L", (side, side)).save(file, "TIFF", tiffinfo={254: kind})
            file.newFrame()
    ((image_id, picture),) = find_pictures([tmp_path]).items()
    assert (image_id, load_picture(picture, only_page=True).shape) == ("scan", (64, 64))


def test_names_that_give_one_id_after_trimming_or_composing_are_refused(tmp_path):
    for number, names in enumerate([("a.png", "a .png"), ("\u00e9.png", "e\u0301.jpg")]):
        (folder := tmp_path / str(number)).mkdir()
        for name in names:
            (folder / name).touch()
        with pytest.raises(InputError, match="has the same id"):
            find_pictures([folder])
