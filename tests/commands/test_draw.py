import os
from pathlib import Path

import pytest

from bms_course.tables import read_labels


@pytest.mark.slow
def test_draw_then_prepare_with_and_without_labels(cli, tmp_path):
    assert cli("draw", 6, "-o", tmp_path / "d").status == 0
    for image_id in (labels := read_labels(tmp_path / "d" / "train_labels.csv")):
        assert tmp_path.joinpath("d", "train", *image_id[:3], f"{image_id}.png").is_file()
    assert len(labels) == 6
    cli("draw", 6, "-o", tmp_path / "d").assert_refused("not empty")
    assert "6 test" in cli("prepare", tmp_path / "d", "-o", tmp_path / "test").err
    cli("train", tmp_path / "test", "-o", tmp_path / "run").assert_refused("no labelled")


@pytest.mark.parametrize("count", [0, -3, 10**9])
def test_draw_refuses_a_senseless_count(cli, tmp_path, count):
    assert cli("draw", "-o", tmp_path / "d", "--", count).status == 2


def test_an_empty_mount_point_is_filled_in_place(cli, tmp_path, monkeypatch):
    (disk := tmp_path / "disk").mkdir()
    (disk / "lost+found").mkdir()
    rename, before = os.rename, disk.stat().st_ino

    def within_the_disk(source, target):
        assert disk in Path(source).parents and disk in Path(target).parents
        rename(source, target)

    monkeypatch.setattr(os, "rename", within_the_disk)
    assert cli("draw", 2, "-o", disk).status == 0 and disk.stat().st_ino == before
    assert sorted(os.listdir(disk)) == ["lost+found", "train", "train_labels.csv"]


def test_a_folder_that_cannot_be_written_is_named_before_drawing(
    cli, tmp_path, read_only, monkeypatch
):
    monkeypatch.delattr("bms_course.drawing.many.drawings")
    (tmp_path / "file").touch()
    cli("draw", 2, "-o", tmp_path / "file").assert_refused("file", "already exists")
    read_only(tmp_path)
    for folder in (tmp_path, tmp_path / "new"):
        cli("draw", 2, "-o", folder).assert_refused(f"{folder}: Permission denied")
