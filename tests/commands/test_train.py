"""What `train` does to a run folder that is already there."""

import json
import shutil

import pytest

from bms_course.files.claims import claimed

pytestmark = pytest.mark.slow


@pytest.fixture
def run(stored, tmp_path):
    """Two steps of a very small model, which started from v3/textbook.npz."""
    return shutil.copytree(stored / "v2" / "run", tmp_path / "run")


@pytest.fixture
def train(cli, stored, run):
    return lambda *options: cli("train", stored / "v1" / "records", "-o", run, *options)


def test_the_same_command_again_changes_nothing(train, run, contents, stored):
    before = contents(run)
    outcome = train("--start", stored / "v3" / "textbook.npz")
    assert outcome.status == 0 and "Trained for 2 steps" in outcome.err
    train("--learning-rate", 0.5).assert_refused(run, "different learning_rate")
    train("--preset", "tiny").assert_refused(run, "different")
    assert contents(run) == before


@pytest.mark.parametrize(
    "gone", [["checkpoint.npz"], ["checkpoint.npz", "model.npz"], ["run.json"]]
)
def test_a_run_that_has_lost_a_file_is_not_started_again(train, run, contents, gone):
    for name in gone:
        (run / name).unlink()
    before = contents(run)
    train("--steps", 3).assert_refused(run if "run.json" in gone else "checkpoint.npz: is missing")
    assert contents(run) == before


def test_a_damaged_checkpoint_is_named_and_kept(train, run, contents):
    (run / "checkpoint.npz").write_bytes((run / "checkpoint.npz").read_bytes()[:-50])
    before = contents(run)
    train("--steps", 3).assert_refused("checkpoint.npz", "damaged")
    assert contents(run) == before


def test_another_start_is_not_ignored(train, run, stored):
    train("--start", "mistyped").assert_refused("mistyped", "no such model")
    train("--start", "reader").assert_refused(run, "did not start from")


def test_a_second_train_on_one_folder_is_refused(train, run, contents):
    before = contents(run)
    with claimed(run):
        train("--steps", 3).assert_refused(run, "another command")
    assert contents(run) == before


@pytest.mark.parametrize("name", ["", "checkpoint.npz", "model.npz"])
def test_a_read_only_run_is_named_before_the_first_step(train, run, read_only, name):
    read_only(run / name)
    train("--steps", 10**9).assert_refused(f"{run / name}: Permission denied")


def test_a_locked_log_does_not_end_the_run_and_catches_up(cli, train, run, read_only, stored):
    read_only(run / "log.csv")
    (run / "model.npz").chmod(0o600)
    outcome = train("--steps", 3)
    assert outcome.status == 0 and "log.csv: is read-only or open in another" in outcome.err
    assert (run / "model.npz").stat().st_mode & 0o777 == 0o600
    assert json.loads((run / "run.json").read_text())["settings"]["steps"] == 3
    unlocked = shutil.copytree(run, run.with_name("unlocked"))
    assert cli("train", stored / "v1" / "records", "-o", unlocked).status == 0
    assert (unlocked / "log.csv").read_text().splitlines()[-1].startswith("3,")
