"""A command that is killed, or meets a full disk or a bad loss, loses nothing and carries on."""

import errno
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest

from bms_course.data import write_records
from bms_course.files import load_arrays
from bms_course.jobs import train
from bms_course.tables import Label
from bms_course.training import Plan, Trainer
from bms_course.translator import Config

pytestmark = pytest.mark.slow


CONFIG = Config(
    page=(32, 64), width=16, heads=2, hidden=16, vit_blocks=0, encoder_layers=0, decoder_layers=1
)

PLAN = Plan(6, 4, "adam", "trapezoid", 0.01, warmup=2, check_every=2)

# Dies with no clean-up, when the second checkpoint is written but not yet in its place.
KILLED = """
import os, pathlib, sys
from test_train_run import CONFIG, PLAN, train

rename = pathlib.Path.replace
def die(draft, target):
    if target.name == "checkpoint.npz" and target.exists():
        os._exit(9)
    rename(draft, target)
pathlib.Path.replace = die
train(*sys.argv[1:], CONFIG, PLAN)
"""


def hidden(folder):
    return sorted(path.name for path in Path(folder).glob(".*"))


def checkpoint(run):
    return load_arrays(run / "checkpoint.npz", "checkpoint", 1)


@pytest.fixture(scope="module")
def records(tmp_path_factory, rows):
    folder = tmp_path_factory.mktemp("stops") / "records"
    short = [
        (i, png, Label(label.inchi[:24])) for i, png, label in rows[:7]
    ]  # one shape to compile
    write_records(short, folder, validation=0)
    return folder


def test_a_run_killed_in_a_save_ends_where_an_unbroken_one_ends(records, tmp_path):
    killed, whole = tmp_path / "killed", tmp_path / "whole"
    child = subprocess.Popen(
        [sys.executable, "-c", KILLED, records, killed], cwd=Path(__file__).parent
    )
    train(records, whole, CONFIG, PLAN)
    assert child.wait() == 9 and hidden(killed)
    assert checkpoint(killed)[0]["log"][-1]["step"] == 2
    train(records, killed, CONFIG, PLAN)
    np.testing.assert_equal(checkpoint(killed), checkpoint(whole))
    assert not hidden(killed)


def test_a_bad_loss_and_a_full_disk_keep_the_last_checkpoint(records, tmp_path):
    train(records, tmp_path, CONFIG, replace(PLAN, steps=2))
    saved = {path: path.read_bytes() for path in tmp_path.glob("*.npz")}

    def fill(file, **_):
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    with (
        patch.object(Trainer, "start_step", return_value={"loss": 1.0}),
        patch("numpy.savez", fill),
        pytest.raises(OSError, match="No space"),
    ):
        train(records, tmp_path, CONFIG, PLAN)
    with (
        patch.object(Trainer, "start_step", return_value={"loss": np.nan}),
        pytest.raises(FloatingPointError, match="the loss is nan"),
    ):
        train(records, tmp_path, CONFIG, PLAN)
    assert len(saved) == 2 and all(path.read_bytes() == old for path, old in saved.items())
    assert not hidden(tmp_path)
