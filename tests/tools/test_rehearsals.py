"""The rehearsal tools, with stand-ins for uv, the kernel and `bms-course`; and the Kaggle page."""

import json
import os
import shutil
import sys
import tomllib
from pathlib import Path

import pytest
import rehearse_competition
import rehearse_hosted
from packaging.requirements import Requirement

from bms_course.settings import SAMPLES

ROOT = Path(__file__).parents[2]

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(os.name == "nt", reason="the rehearsals need Linux"),
]


# Makes an environment that has the programs beside it, and an empty record of each pinned package.
UV = """
with open(Path(__file__).with_name("calls"), "a") as calls:
    print(*args, file=calls)
if args[0] == "venv":
    shutil.rmtree(args[-1], ignore_errors=True)
    shutil.copytree(Path(__file__).with_name("programs"), Path(args[-1], "bin"))
for pin in (arg for arg in args if "==" in arg):
    name = pin.replace("-", "_").replace("==", "-")
    os.makedirs(Path(args[3]).parents[1] / f"lib/python/site-packages/{name}.dist-info")
"""

# Notes what it was given. Of the competition's notebook it runs all but the set-up cell.
KERNEL = """
path, packages = Path(args[-1]), Path(__file__).parents[1] / "lib/python/site-packages"
notebook = json.loads(path.read_text())
names = "KERAS_BACKEND", "ISTPUVM", "BMS_COURSE_SOURCE"
path.write_text(json.dumps(notebook | {"variables": {n: os.environ.get(n) for n in names}}))
if fault == path.stem:
    sys.exit("a cell failed")
if fault == "upgrade":
    (packages / "numpy-2.0.2.dist-info").rename(packages / "numpy-2.5.0.dist-info")
if fault == "second":
    (packages / "tensorflow-2.22.1.dist-info").mkdir()
if path.stem == "competition":
    from IPython.core.interactiveshell import InteractiveShell

    shell = InteractiveShell.instance(ipython_dir=os.getcwd())
    for cell in notebook["cells"][1:]:
        shell.run_cell("".join(cell["source"])).raise_error()
"""

# Writes what each command would, and reads a picture by finding it among the samples.
COURSE = """
import csv

def rows(path):
    return {row[0]: row[1] for row in csv.reader(Path(path).read_text().splitlines()[1:])}

assert Path(args[1]).is_dir(), args
output, samples = Path(args[args.index("-o") + 1]), Path(os.environ["SAMPLES"])
if fault == args[0]:
    sys.exit(2)
if args[0] == "predict":
    assert Path(args[args.index("--model") + 1]).is_dir(), args
    labels = rows(samples / "train_labels.csv")
    known = {path.read_bytes(): labels[path.stem] for path in samples.rglob("*.png")}
    found = {path.stem: known.get(path.read_bytes()) for path in Path(args[1]).rglob("*.png")}
    if "--fill" in args:
        sample = rows(args[args.index("--fill") + 1])
        found = {name: found[name] or inchi for name, inchi in sample.items()}
    with output.open("w") as file:
        order = sorted(found.items()) if fault == "order" else found.items()
        csv.writer(file).writerows([("image_id", "InChI"), *order])
else:
    output.touch() if args[0] == "label" else output.mkdir()
"""


def program(path, body):
    start = "import json, os, shutil, sys\nfrom pathlib import Path\n"
    given = "args, fault = sys.argv[1:], os.environ.get('FAULT')\n"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!{sys.executable}\n{start}{given}{body}")
    path.chmod(0o755)


@pytest.fixture
def rehearse(tmp_path, monkeypatch, capsys):
    """Run a tool on a checkout with one lesson. Gives its status and what it printed."""
    program(tmp_path / "bin/uv", UV)
    for name, body in {"python": "", "jupyter-execute": KERNEL, "bms-course": COURSE}.items():
        program(tmp_path / "bin/programs" / name, body)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    monkeypatch.setenv("SAMPLES", str(SAMPLES))
    (lessons := tmp_path / "checkout/nbs").mkdir(parents=True)
    shutil.copy(ROOT / "nbs/05_masking.ipynb", lessons)
    rehearse_hosted.call("git", "init", cwd=lessons.parent)
    monkeypatch.setattr(rehearse_hosted, "ROOT", lessons.parent)
    monkeypatch.setattr(rehearse_hosted, "notebooks", lambda: list(lessons.iterdir()))

    def run(tool, *args, fault=""):
        monkeypatch.setenv("FAULT", fault)
        monkeypatch.setattr(sys, "argv", ["", str(tmp_path), "--runtime", "kaggle-tpu", *args])
        with pytest.raises(SystemExit) as stop:
            tool.main()
        return stop.value.code, "".join(capsys.readouterr())

    return run


def test_a_lesson_runs_with_the_hosts_variables_and_not_ours(rehearse, tmp_path, monkeypatch):
    monkeypatch.setenv("KERAS_BACKEND", "tensorflow")
    status, said = rehearse(rehearse_hosted)
    assert status == 0 and "3 of 3 checks passed" in said
    seen = json.loads((tmp_path / "kaggle-tpu/results/05_masking.ipynb").read_text())["variables"]
    assert seen.pop("BMS_COURSE_SOURCE").startswith("git+file:")
    assert seen == {"KERAS_BACKEND": None, "ISTPUVM": "1"}


def test_an_environment_is_kept_unless_a_fresh_one_is_asked_for(rehearse, tmp_path):
    for options, builds in (((), 1), ((), 1), (("--fresh",), 2)):
        status, said = rehearse(rehearse_hosted, "--set-up-only", *options)
        assert status == 0 and "05_masking" not in said
        assert (tmp_path / "bin/calls").read_text().count("venv --clear") == builds


@pytest.mark.parametrize(
    "fault, message",
    [
        ("set_up", "1 of 2 checks passed"),
        ("05_masking", "a cell failed"),
        ("upgrade", "numpy-2.0.2 is gone"),
        ("second", "there should be one TensorFlow"),
    ],
)
def test_a_fault_fails_the_rehearsal(rehearse, fault, message):
    options = ["--set-up-only"] if fault in ("upgrade", "second") else []
    status, said = rehearse(rehearse_hosted, *options, fault=fault)
    assert status == 1 and message in said


def test_an_unknown_lesson_is_refused(rehearse):
    status, said = rehearse(rehearse_hosted, "99")
    assert status == 2 and "no lesson starts with '99'" in said


def test_the_requirements_allow_what_the_hosts_have():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    lines = [*project["dependencies"], *project["optional-dependencies"]["jax"]]
    needs = {need.name: need.specifier for need in map(Requirement, lines)}
    for runtime in rehearse_hosted.RUNTIMES.values():
        pins = f"{rehearse_hosted.COMMON} {runtime.packages}".replace("-cpu", "").split()
        have = dict(pin.split("==") for pin in pins if "==" in pin)
        assert {"numpy", "keras", "jax"} <= have.keys() & needs
        assert [name for name in have.keys() & needs if have[name] not in needs[name]] == []


@pytest.mark.parametrize(
    "fault, status, message",
    [("", 0, "competition"), ("train", 1, "bms-course train"), ("order", 1, "AssertionError: [[")],
)
def test_the_competition_page_is_run_and_its_submission_checked(rehearse, fault, status, message):
    outcome, said = rehearse(rehearse_competition, fault=fault)
    assert outcome == status and message in said, said


@pytest.fixture
def start_session(tmp_path, monkeypatch):
    """Run the page's first two cells in an empty folder, with `tmp_path` for /kaggle."""
    (data := tmp_path / "input/competitions/bms-molecular-translation").mkdir(parents=True)
    (data / "train_labels.csv").touch()
    (run := tmp_path / "input/notebooks/ada/first try/base_run").mkdir(parents=True)
    (run / "run.json").write_text("{}")
    (run.parent / "__notebook__.ipynb").touch()
    (tmp_path / "working").mkdir()
    monkeypatch.chdir(tmp_path / "working")

    def start(change=""):
        settings, restore = rehearse_competition.page_cells()[:2]
        exec(f"{settings}{change}\n{restore}".replace("/kaggle", str(tmp_path)), {})
        return sorted(path.as_posix() for path in Path().rglob("*"))

    return start


def test_a_session_starts_with_the_earlier_work_or_is_said_to_be_the_first(start_session):
    assert start_session("EARLIER = None") == []
    copied = start_session("EARLIER = '/kaggle/input/notebooks/ada/first try'")
    assert copied == ["base_run", "base_run/run.json"]


@pytest.mark.parametrize(
    "change, advice",
    [
        ("", "EARLIER = None"),
        ("EARLIER = ''", "EARLIER = None"),
        ("EARLIER = '/kaggle/input/first try'", "EARLIER = None"),
        ("EARLIER = '/kaggle/input/notebooks/ada'", "EARLIER = None"),
        ("DATA, EARLIER = '/kaggle/input/bms-molecular-translation', None", "set DATA"),
    ],
)
def test_a_wrong_path_stops_the_session(start_session, change, advice):
    with pytest.raises(FileNotFoundError, match=advice):
        start_session(change)
