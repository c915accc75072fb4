import pytest

from bms_course.tables import read_labels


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
