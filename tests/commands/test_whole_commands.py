"""Commands in processes of their own, where a framework's log lines would show."""

import json
import re

import pytest

from bms_course.tables import read_labels

pytestmark = pytest.mark.slow
DEVICES = r"(Training|Reading) on \d+ \w+ devices?, with \w+\.\n(This machine has .*\n)?"


def test_prepare_and_train_print_only_their_own_lines(trained):
    folder, prepare, train = trained
    assert prepare == (0, "", f"Wrote 12 train records to {folder / 'records'}.\n")
    assert train[:2] == (0, "")
    assert re.fullmatch(rf"{DEVICES}step 3  loss .*\nTrained for 3 steps.*\n", train.err), train.err


def test_the_trained_model_reads_and_is_scored(cli, trained, folder, rows):
    (folder / "images" / "broken.png").write_bytes(b"nothing")
    answers = folder / "submission.csv"
    read = cli("predict", folder / "images", "-o", answers, "--model", trained.folder / "run")
    assert read.status == 1 and "broken.png: is empty, or is not a picture" in read.err
    assert "has no pointer" in read.err and "Converting" not in read.err
    assert answers.read_text().startswith("image_id,InChI\n")
    found = read_labels(answers, answers=True)
    assert found.pop("broken").inchi == ""
    assert list(found) == [row[0] for row in rows] and all(row.inchi for row in found.values())
    cli("evaluate", answers, folder / "labels.csv").assert_refused("no label for broken")


def test_predict_in_keras_prints_only_its_own_lines(command, picture, molecule):
    outcome = command("predict", picture, "--keras")
    assert outcome.table == [{"image_id": "acid", "InChI": molecule.inchi}]
    assert re.fullmatch(DEVICES, outcome.err), outcome.err


def test_a_short_demo_prints_only_json_and_its_own_lines(command, tmp_path):
    outcome = command("demo", "-o", tmp_path, "--pictures", 32, "--steps", 2, "--json")
    figures = json.loads(outcome.out)
    assert figures.keys() == {"exact", "exact_shuffled", "levenshtein"}
    assert figures["levenshtein"] > 10 and (tmp_path / "answers.png").stat().st_size > 10_000
    lines = rf"Drawing 32 .*\n{DEVICES}step 2 .*\nReading molecules .*\nSome of the answers .*\n"
    assert re.fullmatch(lines, outcome.err), outcome.err
