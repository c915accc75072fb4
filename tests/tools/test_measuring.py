"""tools/measure_reader.py, measure_programs.py and check_accelerator.py, on a few pictures."""

import re
import sys
from functools import wraps
from itertools import islice
from types import SimpleNamespace

import check_accelerator
import measure_programs
import measure_reader
import pandas as pd
import pytest
from rdkit import rdBase

from bms_course.tables import write_table


@pytest.fixture
def labelled(tmp_path, picture, molecule):
    """A set of one picture twice: under its own label and under another."""
    (images := tmp_path / "set" / "images").mkdir(parents=True)
    labels = {"right": molecule.inchi, "wrong": "InChI=1S/CH4/h1H4"}
    for name in labels:
        (images / f"{name}.png").write_bytes(picture.read_bytes())
    write_table(images.parent / "labels.csv", ("image_id", "InChI"), labels.items())
    return images.parent


@pytest.mark.parametrize(
    "options, name",
    [("", "set"), ("--enlarge 2 --turn --page --jpeg 90", "set-2x-bicubic-turned-page-jpeg")],
)
def test_measure_reader_marks_each_picture(labelled, tmp_path, capsys, options, name):
    measure_reader.main(str(labelled), "-o", str(tmp_path), *options.split())
    assert pd.read_csv(tmp_path / f"{name}.csv").exact.tolist() == [True, False]
    assert "| exact 0.500 |" in capsys.readouterr().out


def test_measure_reader_draws_a_set_and_marks_a_table_from_predict(cli, labelled, tmp_path):
    measure_reader.main("--drawn", "3", "-o", str(tmp_path))
    assert len(pd.read_csv(tmp_path / "drawn.csv")) == 3
    cli("predict", labelled / "images", "--details", "-o", answers := tmp_path / "answers.csv")
    measure_reader.main(str(labelled), "--answers", str(answers), "-o", str(tmp_path))
    assert pd.read_csv(tmp_path / "set.csv").exact.tolist() == [True, False]


@pytest.mark.slow
def test_measure_programs_counts_its_three_sets(tmp_path, monkeypatch, capsys):
    def first(cases, count):
        return wraps(cases)(lambda rng: islice(cases(rng), count))

    for name, count in (("familiar", 12), ("r_groups", 4), ("peptides", 1)):
        monkeypatch.setattr(measure_programs, name, first(getattr(measure_programs, name), count))
    monkeypatch.setattr(sys, "argv", ["", "--keep", str(tmp_path)])
    monkeypatch.setattr(rdBase, "DisableLog", lambda _: None)  # it would outlast the test
    measure_programs.main()
    familiar, r_groups, peptides = capsys.readouterr().out.splitlines()
    assert re.match(r"familiar 12 {'exact': 1[012],", familiar) and peptides.startswith(
        "peptides 1"
    )
    assert re.match(r"r_groups 4 {'exact': 0, 'refused': [34],", r_groups)
    assert not list(tmp_path.glob("*exact*"))


@pytest.mark.slow
def test_check_accelerator_compares_bfloat16_with_the_cpu(cli, picture, monkeypatch, capsys):
    """The commands are real, but for the training itself, which has its own tests."""

    def train_online(recipe, folder, config, plan, *_):
        write_table(folder / "log.csv", ("step", "loss"), [(1, 4.0), (plan.steps, 4 / plan.steps)])
        return [{"step": plan.steps}]

    def in_this_process(command):
        earlier = capsys.readouterr().out
        status = cli(*command[3:]).status
        print(earlier, end="")
        return status

    monkeypatch.setattr("bms_course.jobs.train_online", train_online)
    monkeypatch.setattr(check_accelerator, "subprocess", SimpleNamespace(call=in_this_process))
    monkeypatch.setattr(sys, "argv", ["", str(picture.parent), "--steps", "12"])
    with pytest.raises(SystemExit) as stop:
        check_accelerator.main()
    said = capsys.readouterr().out
    assert stop.value.code == 0 and "1 of 1 answers" in said and "from 4.00 to 0.33" in said, said
