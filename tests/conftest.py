import os
import sys
from itertools import islice
from typing import NamedTuple

import pytest
from hypothesis import settings

from bms_course.course import quiet_start, running_molecule
from bms_course.pictures import find_pictures
from bms_course.settings import SAMPLES
from bms_course.tables import COLUMNS, read_labels, write_table

quiet_start()
# Nearly all the time of a test goes on compiling, so XLA is told to optimise less.
QUICK = "--xla_backend_optimization_level=0 --xla_llvm_disable_expensive_passes=true"
os.environ.setdefault("XLA_FLAGS", QUICK)
settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run `bms-course` in this process, so that Keras is imported once for all the tests."""
    from bms_course.commands import main

    def run(*args):
        monkeypatch.setattr(sys, "argv", ["bms-course", *map(str, args)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Outcome(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def molecule():
    return running_molecule()


@pytest.fixture(scope="session")
def rows():
    """Twelve sample pictures with short labels, as (id, PNG, label)."""
    pictures, labels = find_pictures([SAMPLES]), read_labels(SAMPLES / "train_labels.csv")
    short = (i for i in pictures if 85 < len(labels[i].inchi) < 105)
    return [(i, pictures[i].read_bytes(), labels[i]) for i in islice(short, 12)]


@pytest.fixture
def folder(tmp_path, rows):
    """`images/` and a `labels.csv` with only the competition's two columns."""
    (tmp_path / "images").mkdir()
    for image_id, png, _ in rows:
        (tmp_path / "images" / f"{image_id}.png").write_bytes(png)
    write_table(tmp_path / "labels.csv", COLUMNS[:2], [(i, label.inchi) for i, _, label in rows])
    return tmp_path
