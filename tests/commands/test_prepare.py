import io
import json
import zipfile
from unittest.mock import patch

import numpy as np
import pytest
from PIL import Image

from bms_course.commands import preparing
from bms_course.data import as_rows, read_manifest, read_records
from bms_course.pictures import load_picture

pytestmark = pytest.mark.slow


def test_bad_pictures_cost_only_their_own_records(cli, folder, rows):
    (folder / "images" / f"{rows[0][0]}.png").write_bytes(rows[0][1][:200])
    (folder / "images" / "stranger.png").write_bytes(rows[1][1])
    outcome = cli("prepare", folder / "images", folder / "labels.csv", "-o", folder / "records")
    assert outcome.status == 1
    assert f"{rows[0][0]}.png: cannot be read" in outcome.err
    assert "stranger.png: has no label" in outcome.err
    assert sum(json.loads((folder / "records/records.json").read_text())["counts"].values()) == 11


def test_a_stopped_prepare_resumes_and_writes_the_same_records(cli, folder, contents):
    prepare = "prepare", folder / "images", folder / "labels.csv", "-o"
    assert cli(*prepare, folder / "whole").status == 0
    with patch.object(preparing, "_CHUNK", 5), patch.object(preparing, "usable_cores", lambda: 1):
        with patch.object(preparing, "_fault", side_effect=[""] * 7 + [KeyboardInterrupt]):
            assert cli(*prepare, folder / "stopped").status == 130
        assert not (folder / "stopped").exists()
        with patch.object(preparing, "_fault", wraps=preparing._fault) as fault:
            assert cli(*prepare, folder / "stopped").status == 0
    assert fault.call_count == 7 and not list(folder.glob(".*"))
    assert contents(folder / "stopped").keys() == contents(folder / "whole").keys()
    assert read_manifest(folder / "stopped") == read_manifest(folder / "whole")


def test_pages_in_a_zip_become_records_in_an_empty_folder(cli, molecule, tmp_path):
    inks = molecule.ink, molecule.ink[::-1]
    first, second = (Image.fromarray(255 - ink) for ink in inks)
    first.save(scan := io.BytesIO(), "TIFF", save_all=True, append_images=[second])
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as file:
        file.writestr("scan.tif", scan.getvalue())
    (records := tmp_path / "records").mkdir()
    assert cli("prepare", tmp_path / "a.zip", "-o", records).status == 0
    found = {i: load_picture(png) for i, png, _ in as_rows(read_records(records, "test"), records)}
    np.testing.assert_equal(found, dict(zip(("scan-page1", "scan-page2"), inks)))
    assert not list(records.glob(".*"))


def test_its_folder_is_never_the_input_nor_read_only(cli, folder, contents, read_only):
    prepare, before = ("prepare", folder / "images", "-o"), contents(folder)
    cli(*prepare, folder / "images").assert_refused("images", "not empty")
    read_only(folder)
    cli(*prepare, folder / "records").assert_refused(f"{folder / 'records'}: Permission denied")
    assert contents(folder) == before
