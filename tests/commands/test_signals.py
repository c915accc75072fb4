"""A command that is ended in the middle of its work leaves no process, draft or lock."""

import os
import signal

import pytest

from bms_course.settings import SAMPLES

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")]
each_signal = pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
only_sigkill = pytest.mark.parametrize("name", ["SIGKILL"])  # all commands share SIGTERM's handler
# Two workers, with little for each to do before the command has something on disk.
SMALL_CHUNKS = """
import importlib
from bms_course.files import processes
processes.cpu_count = lambda: 2
vars(importlib.import_module("bms_course.{}")).update({})
"""
# A function that makes a file, to say that it was called, and then waits for the signal.
WAIT = """
import pathlib, time
def wait(*args, **kwargs):
    pathlib.Path({!r}).touch()
    time.sleep(600)
"""


@pytest.fixture
def stop(stop_command, tmp_path, name):
    """Signal a command when it is `ready`, and check what it leaves. Gives its children."""

    def run(args, ready, setup):
        number = signal.Signals[name]
        status, children, alive = stop_command(number, args, ready, setup)
        assert status == (143 if name == "SIGTERM" else -number) and not alive
        assert [p for p in tmp_path.rglob(".*") if not p.name.startswith(".journal-")] == []
        return children

    return run


def journal_has_rows(folder):
    return lambda: any(path.stat().st_size for path in folder.glob(".journal-*"))


@each_signal
def test_draw(stop, tmp_path):
    setup = SMALL_CHUNKS.format("drawing.many", "_CHUNK=3")
    children = stop(
        ["draw", 10_000, "-o", tmp_path / "d"], lambda: any(tmp_path.rglob("*.png")), setup
    )
    assert len(children) > 2 and not any(tmp_path.iterdir())


@each_signal
def test_predict_and_then_it_resumes(stop, cli, tmp_path):
    pictures = sorted(SAMPLES.rglob("*.png"))[:40]
    predict = "predict", *pictures, "-o", (output := tmp_path / "out.csv")
    setup = SMALL_CHUNKS.format("reader.parallel", "_FEWEST=2, _MOST=2")
    assert len(stop(predict, journal_has_rows(tmp_path), setup)) > 2 and not output.exists()
    assert cli(*predict).status in (0, 1) and list(tmp_path.iterdir()) == [output]
    rows = output.read_text().splitlines()[1:]
    assert [row.split(",")[0] for row in rows] == [path.stem for path in pictures]


@only_sigkill
def test_prepare(stop, tmp_path):
    setup = SMALL_CHUNKS.format("commands.preparing", "_CHUNK=3")
    setup += WAIT.format(str(tmp_path / "waiting")) + "import zlib\ncrc32 = zlib.crc32\n"
    # The first record is in its shard when its checksum is taken.
    setup += "zlib.crc32 = lambda data, *rest: (wait if b'IHDR' in data else crc32)(data, *rest)"
    prepare = "prepare", SAMPLES, "-o", tmp_path / "records"
    children = stop(prepare, (tmp_path / "waiting").exists, setup)
    assert len(children) > 2 and not (tmp_path / "records").exists()


@only_sigkill
def test_train_in_its_first_checkpoint(stop, stored, tmp_path):
    (run := tmp_path / "run").mkdir()
    (run / "run.json").write_bytes((stored / "v2/run/run.json").read_bytes())
    setup = WAIT.format(str(tmp_path / "waiting")) + "import numpy\nnumpy.savez = wait"
    start = "--start", stored / "v3/textbook.npz"
    stop(["train", stored / "v1/records", "-o", run, *start], (tmp_path / "waiting").exists, setup)
    assert os.listdir(run) == ["run.json"]
