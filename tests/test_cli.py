import csv
import io
import json
import subprocess
import sys

import numpy as np
import pytest

from bms_course.tables import read_labels, write_table


def assert_refused(outcome, *words):
    assert (outcome.status, outcome.out) == (2, "")
    (line,) = outcome.err.splitlines()
    assert all(str(word) in line for word in words), line


def test_help_loads_no_framework():
    code = "import sys, bms_course.commands; print({'keras', 'tensorflow', 'jax'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_from_pictures_to_a_score(cli, folder, rows):
    records, run, answers = folder / "records", folder / "run", folder / "submission.csv"
    made = cli(
        "prepare", folder / "images", folder / "labels.csv", "-o", records, "--validation", 0
    )
    assert made.status == 0 and "12 train" in made.err
    train = "train", records, "-o", run, "--preset", "tiny", "--batch-size", 4, "--steps", 3
    assert cli(*train).status == 0
    before = (run / "checkpoint.npz").read_bytes()
    assert_refused(cli(*train, "--learning-rate", 0.5), run, "different learning_rate")
    assert cli(*train).status == 0 and (run / "checkpoint.npz").read_bytes() == before

    (folder / "images" / "broken.png").write_bytes(b"nothing")
    read = cli("predict", folder / "images", "-o", answers, "--model", run)
    assert read.status == 1 and "broken.png: is empty, or is not a picture" in read.err
    assert answers.read_text().startswith("image_id,InChI\n")
    found = read_labels(answers, answers=True)
    assert found.pop("broken").inchi == ""
    assert list(found) == [row[0] for row in rows] and all(row.inchi for row in found.values())
    assert_refused(cli("evaluate", answers, folder / "labels.csv"), "no label for broken")


def test_evaluate_matches_rows_by_id(cli, tmp_path):
    water, methane = "InChI=1S/H2O/h1H2", "InChI=1S/CH4/h1H4"
    write_table(tmp_path / "truth.csv", ("image_id", "InChI"), [("a", water), ("b", methane)])
    write_table(tmp_path / "mine.csv", ("image_id", "InChI"), [("b", ""), ("a", water)])
    outcome = cli("evaluate", tmp_path / "mine.csv", tmp_path / "truth.csv", "--json")
    assert json.loads(outcome.out) == {"levenshtein": len(methane) / 2, "exact": 0.5}
    write_table(tmp_path / "mine.csv", ("image_id", "InChI"), [("a", water)])
    assert_refused(cli("evaluate", tmp_path / "mine.csv", tmp_path / "truth.csv"), "no row for b")


def test_draw_then_prepare_with_and_without_labels(cli, tmp_path):
    assert cli("draw", 6, "-o", tmp_path / "d").status == 0
    for image_id in (labels := read_labels(tmp_path / "d" / "train_labels.csv")):
        assert tmp_path.joinpath("d", "train", *image_id[:3], f"{image_id}.png").is_file()
    assert len(labels) == 6
    assert_refused(cli("draw", 6, "-o", tmp_path / "d"), "not empty")
    assert "6 test" in cli("prepare", tmp_path / "d", "-o", tmp_path / "test").err
    assert_refused(cli("train", tmp_path / "test", "-o", tmp_path / "run"), "no labelled")


def test_bad_pictures_cost_only_their_own_records(cli, folder, rows):
    (folder / "images" / f"{rows[0][0]}.png").write_bytes(rows[0][1][:200])
    (folder / "images" / "stranger.png").write_bytes(rows[1][1])
    outcome = cli("prepare", folder / "images", folder / "labels.csv", "-o", folder / "records")
    assert outcome.status == 1
    assert f"{rows[0][0]}.png: cannot be read" in outcome.err
    assert "stranger.png: has no label" in outcome.err
    assert sum(json.loads((folder / "records/records.json").read_text())["counts"].values()) == 11


def test_bad_input_gets_one_line_and_writes_nothing(cli, folder):
    images, labels, out = folder / "images", folder / "labels.csv", folder / "out"
    (folder / "wrong.csv").write_text("id,smiles\na,C\n")
    (folder / "twice.csv").write_text(labels.read_text() + labels.read_text().splitlines()[1])
    assert_refused(cli("prepare", folder / "gone", labels, "-o", out), "gone", "no such")
    assert_refused(cli("prepare", images, folder / "wrong.csv", "-o", out), "wrong.csv", "columns")
    assert_refused(cli("prepare", images, folder / "twice.csv", "-o", out), "twice.csv", "twice")
    assert_refused(cli("predict", folder / "gone", "-o", out), "gone", "no such")
    assert_refused(cli("predict", images, "--model", labels, "-o", out), "labels.csv", "model")
    assert_refused(cli("predict", images, "-o", labels / "x.csv"), "labels.csv")
    assert_refused(cli("train", images, "-o", out), "images", "records.json")
    assert_refused(cli("train", images, "-o", out, "--preset", "huge"), "huge", "tiny")
    cli("prepare", images, labels, "-o", folder / "records")
    train = "train", folder / "records", "--preset"
    assert_refused(cli(*train, "demo", "-o", out), "only an InChI")
    assert_refused(cli(*train, "tiny", "-o", images), "not a run folder")
    shard = folder / "records" / "train-00001.tfrecord"
    shard.write_bytes(shard.read_bytes()[:-5])
    assert_refused(cli(*train, "tiny", "-o", out), shard, "truncated")
    assert not out.exists()


def test_predict_uses_the_shipped_reader_and_prints_its_table(cli, folder, rows):
    outcome = cli("predict", folder / "images", "--details")
    table = list(csv.DictReader(io.StringIO(outcome.out)))
    assert list(table[0]) == ["image_id", "InChI", "SMILES", "confidence", "reason"]
    assert np.mean([row["InChI"] == label.inchi for row, (*_, label) in zip(table, rows)]) >= 0.7


def test_a_short_demo_prints_only_json(cli, tmp_path):
    outcome = cli("demo", "-o", tmp_path, "--pictures", 32, "--steps", 2, "--json")
    figures = json.loads(outcome.out)
    assert figures.keys() == {"exact", "exact_shuffled", "levenshtein"}
    assert figures["levenshtein"] > 10 and (tmp_path / "answers.png").stat().st_size > 10_000


def test_bench_reports_both_rates(cli, folder):
    outcome = cli("bench", folder / "images", folder / "labels.csv", "--preset", "tiny", "--json")
    rates = json.loads(outcome.out)
    assert rates.keys() == {"train", "decode"} and min(rates.values()) > 0


@pytest.mark.parametrize("count", [0, -3, 10**9])
def test_draw_refuses_a_senseless_count(cli, tmp_path, count):
    assert cli("draw", "-o", tmp_path / "d", "--", count).status == 2


def test_a_filled_submission_has_every_row_of_the_sample_in_its_order(cli, folder, rows):
    water, sample = "InChI=1S/H2O/h1H2", folder / "sample_submission.csv"
    ids = ["absent", *(row[0] for row in reversed(rows)), "broken"]
    (folder / "images" / "broken.png").write_bytes(b"nothing")
    predict = "predict", folder / "images", "--fill", sample, "-o", folder / "out.csv"
    write_table(sample, ("image_id", "InChI"), [(i, water) for i in ids[:-1]])
    assert_refused(cli(*predict), "no row for the pictures broken")
    write_table(sample, ("image_id", "InChI"), [(i, water) for i in ids])
    assert cli(*predict).status == 1
    found = read_labels(folder / "out.csv")
    assert list(found) == ids
    assert [i for i in ids if found[i].inchi == water] == ["absent", "broken"]


def test_label_keeps_only_readings_that_match_and_puts_atoms_in_their_places(cli, folder, rows):
    table = [(i, label.inchi) for i, _, label in rows[1:]] + [(rows[0][0], "InChI=1S/CH4/h1H4")]
    write_table(folder / "labels.csv", ("image_id", "InChI"), table)
    label = "label", folder / "images", folder / "labels.csv", "-o"
    assert_refused(cli(*label, folder / "labels.csv"), "will not be replaced")
    assert cli(*label, folder / "full.csv").status == 0
    found = read_labels(folder / "full.csv")
    assert rows[0][0] not in found and len(found) > 7
    gaps = [
        np.abs(np.array(found[i].atoms.split(), float) - np.array(true.atoms.split(), float)).mean()
        for i, _, true in rows
        if i in found and found[i].smiles == true.smiles
    ]
    assert len(gaps) > 4 and np.median(gaps) < 3
