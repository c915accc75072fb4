import csv
import errno
import io
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
import pytest
from hypothesis import settings

from bms_course.course import quiet_start, running_molecule
from bms_course.drawing import draw
from bms_course.pictures import find_pictures, to_png
from bms_course.settings import SAMPLES
from bms_course.tables import COLUMNS, read_labels, write_table

USERS_ENVIRONMENT = {k: v for k, v in os.environ.items() if k != "TF_CPP_MIN_LOG_LEVEL"}
quiet_start()
# Nearly all the time of a test goes on compiling, so XLA is told to optimise less.
QUICK = "--xla_backend_optimization_level=0 --xla_llvm_disable_expensive_passes=true"
os.environ.setdefault("XLA_FLAGS", QUICK)
settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def temporary_cache():
    """No test sees or leaves a converted model. Downloaded weights stay where they were."""
    usual = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HOME", os.environ.get("HF_HOME", str(usual / "huggingface")))
        patch.setenv("XDG_CACHE_HOME", folder)
        yield


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def table(self):
        """The printed CSV, as a dict for each row."""
        return list(csv.DictReader(io.StringIO(self.out)))

    def assert_refused(self, *words):
        """The command ended with one line, which has all these words."""
        assert (self.status, self.out) == (2, ""), self.err
        (line,) = self.err.splitlines()
        assert all(str(word) in line for word in words), line


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run `bms-course` in this process, so that Keras is imported once for all the tests."""
    from bms_course.commands import main

    def run(*args):
        monkeypatch.setattr(sys, "argv", ["bms-course", *map(str, args)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Outcome(stop.value.code, *capsys.readouterr())

    handler = signal.getsignal(signal.SIGTERM)
    yield run
    signal.signal(signal.SIGTERM, handler)
    if "keras" in sys.modules:
        sys.modules["keras"].config.set_dtype_policy("float32")


def start_command(args, setup="", env=None):
    """`bms-course` in a process of its own, which runs the code `setup` first."""
    code = f"{setup}\nfrom bms_course.commands import main\nmain()"
    shared = {name: os.environ[name] for name in ("XLA_FLAGS", "XDG_CACHE_HOME")}
    return subprocess.Popen(
        [sys.executable, "-c", code, *map(str, args)],
        env=USERS_ENVIRONMENT | shared | (env or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )


@pytest.fixture(scope="session")
def command():
    """Run `bms-course` in a new process, to see all that a user would."""

    def run(*args, setup="", env=None):
        out, err = (process := start_command(args, setup, env)).communicate()
        return Outcome(process.returncode, out, err)

    return run


@pytest.fixture
def stop_command(tmp_path):
    """Signal a command once `ready()`. Gives its status, its children, and those still alive."""
    started = []

    def alive():
        found = []
        for process in started:
            with suppress(psutil.NoSuchProcess):
                found += [process] * (process.status() != psutil.STATUS_ZOMBIE)
        return found

    def run(number, args, ready, setup=""):
        process, deadline = start_command(args, setup), time.monotonic() + 300
        started.append(parent := psutil.Process(process.pid))
        while not ready():
            assert process.poll() is None, process.communicate()
            assert time.monotonic() < deadline
            time.sleep(0.02)
        started.extend(children := parent.children(recursive=True))
        process.send_signal(number)
        status, deadline = process.wait(60), time.monotonic() + 30
        while alive() and time.monotonic() < deadline:
            time.sleep(0.05)
        return status, children, alive()

    yield run
    for process in alive():
        process.kill()


READ_ONLY = []


def refuse_writes(event, args):
    """An audit hook that stands in for permissions, which do not bind root."""
    if not READ_ONLY or event not in ("open", "os.mkdir") or isinstance(args[0], int):
        return
    path = Path(os.path.abspath(os.fsdecode(args[0])))
    writes = args[2] & (os.O_WRONLY | os.O_RDWR) if event == "open" else not path.exists()
    if writes and any(map(path.is_relative_to, READ_ONLY)):
        raise PermissionError(errno.EACCES, "Permission denied", os.fspath(args[0]))


@pytest.fixture(scope="session")
def audited():
    sys.addaudithook(refuse_writes)


@pytest.fixture
def read_only(audited):
    """A function that makes a file, or a folder and all in it, read-only for this process."""
    yield READ_ONLY.append
    READ_ONLY.clear()


@pytest.fixture(scope="session")
def contents():
    """A function that gives every file under a folder, hidden ones too, with its bytes."""
    return lambda root: {
        p.relative_to(root): p.is_file() and p.read_bytes() for p in root.rglob("*")
    }


@pytest.fixture(scope="session")
def stored():
    return Path(__file__).parent / "stored"


@pytest.fixture(scope="session")
def molecule():
    return running_molecule()


@pytest.fixture
def picture(tmp_path, molecule):
    """`pictures/acid.png`, which the shipped reader reads as `molecule`."""
    (tmp_path / "pictures").mkdir()
    (path := tmp_path / "pictures" / "acid.png").write_bytes(to_png(molecule.ink))
    return path


@pytest.fixture(scope="session")
def rows():
    """Twelve sample pictures with short labels, as (id, PNG, label)."""
    pictures, labels = find_pictures([SAMPLES]), read_labels(SAMPLES / "train_labels.csv")
    short = (i for i in pictures if 85 < len(labels[i].inchi) < 105)
    return [(i, pictures[i].read_bytes(), labels[i]) for i in islice(short, 12)]


def fill(folder, rows):
    (folder / "images").mkdir()
    for image_id, png, _ in rows:
        (folder / "images" / f"{image_id}.png").write_bytes(png)
    write_table(folder / "labels.csv", COLUMNS[:2], [(i, label.inchi) for i, _, label in rows])
    return folder


@pytest.fixture
def folder(tmp_path, rows):
    """`images/` and a `labels.csv` with only the competition's two columns."""
    return fill(tmp_path, rows)


class Trained(NamedTuple):
    folder: Path  # holds images/, labels.csv, records/ and run/
    prepare: Outcome
    train: Outcome


@pytest.fixture(scope="session")
def trained(tmp_path_factory, rows, command):
    """Three steps of the `tiny` preset, by real `prepare` and `train` commands. Only read it."""
    folder = fill(tmp_path_factory.mktemp("trained"), rows)
    records, plan = folder / "records", ("--preset", "tiny", "--batch-size", 4, "--steps", 3)
    given = folder / "images", folder / "labels.csv"
    prepare = command("prepare", *given, "-o", records, "--validation", 0)
    return Trained(folder, prepare, command("train", records, "-o", folder / "run", *plan))


@pytest.fixture(scope="session")
def drawn():
    """A drawing in the competition's style, to be enlarged or put on a page."""
    return draw("OCCc1ccc(cc1)CC(=O)NCCc1ccc(Cl)cc1", 25)


@pytest.fixture(scope="session")
def ink(drawn):
    assert set(np.unique(drawn.ink)) == {0, 255}
    return drawn.ink
