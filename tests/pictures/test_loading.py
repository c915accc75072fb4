import io

import numpy as np
import pytest
from PIL import Image

from bms_course.files import InputError
from bms_course.pictures import load_picture, to_png


def saved(image, kind="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def coloured(ink, pen, paper):
    return Image.fromarray(np.where(ink[..., None] > 0, pen, paper).astype(np.uint8))


def exif_turned(ink):
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(Image.fromarray(np.rot90(255 - ink)), exif=exif)


WAYS = {
    "png": to_png,
    "array": lambda ink: 255 - ink,
    "ink array": lambda ink: ink,
    "floats": lambda ink: 1 - ink / 255,
    "booleans": lambda ink: ink > 0,
    "transparent": lambda ink: saved(coloured(ink, (0, 0, 0, 255), (0, 0, 0, 0))),
    "white on transparent": lambda ink: saved(coloured(ink, (255, 255, 255, 255), (0, 0, 0, 0))),
    "palette": lambda ink: saved(Image.fromarray(255 - ink).convert("P"), transparency=255),
    "dark mode": lambda ink: saved(coloured(ink, (220, 220, 220), (30, 30, 40))),
    "blue on cream": lambda ink: saved(coloured(ink, (0, 0, 160), (250, 240, 210)), "BMP"),
    "red on as bright a green": lambda ink: saved(coloured(ink, (255, 0, 0), (0, 130, 0))),
    "yellow on white": lambda ink: saved(coloured(ink, (255, 255, 0), (255, 255, 255))),
    "16 bits": lambda ink: saved(Image.fromarray(60000 - ink.astype(np.uint16) * 200)),
    "cmyk": lambda ink: saved(Image.fromarray(255 - ink).convert("CMYK"), "TIFF"),
    "exif": exif_turned,
}


@pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
def test_every_way_to_save_a_drawing_gives_the_same_ink(molecule, way):
    np.testing.assert_array_equal(load_picture(way(molecule.ink)), molecule.ink)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda png: b"", "not a picture"),
        (lambda png: b"<html></html>", "not a picture"),
        (lambda png: png[: len(png) // 2], "truncated"),
        (lambda png: saved(Image.new("1", (17_400, 17_400))), "300 megapixels"),
    ],
)
def test_a_bad_file_names_itself_and_the_cause(tmp_path, molecule, spoil, cause):
    (tmp_path / "bad.png").write_bytes(spoil(to_png(molecule.ink)))
    with pytest.raises(InputError, match=f"bad.png: .*{cause}"):
        load_picture(tmp_path / "bad.png")
