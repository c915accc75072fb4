"""The supported Pythons, the extras, and tools/check_install.py on a stand-in package."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import check_install
import pytest

ROOT = Path(__file__).parents[2]

needs_shell = pytest.mark.skipif(os.name == "nt", reason="the stand-ins are shell scripts")


# Answers as `bms-course` does, except to the command in FAULT.
COURSE = f"""
import os, sys, part

def main():
    command = next((word for word in ("--help", "--model") if word in sys.argv), sys.argv[1])
    if os.environ["FAULT"] == f"crash {{command}} {{part.VERSION}}":
        raise TypeError("a crash")
    if os.environ["FAULT"] != f"silent {{command}} {{part.VERSION}}":
        print({{
            "--help": "Train a model",
            "evaluate": "Missing argument",
            "predict": {check_install.INCHI!r},
            "demo": "exact 0",
            "train": "Trained for 2 steps",
            "--model": "image_id,InChI\\nsalicylic_acid,",
        }}[command])
    sys.exit({{"evaluate": 2, "--model": 1}}.get(command, 0))
"""

BACKEND = """
import os, shutil

def build_wheel(folder, config_settings=None, metadata_directory=None):
    return os.path.basename(shutil.copy("course-1-py3-none-any.whl", folder))
"""


def wheel(folder, name, version, code, metadata="", scripts=""):
    about = f"{name}-{version}.dist-info"
    files = {
        f"{name}.py": code,
        f"{about}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{metadata}",
        f"{about}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{about}/entry_points.txt": f"[console_scripts]\n{scripts}",
        f"{about}/RECORD": "",
    }
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)


@pytest.fixture
def check(tmp_path, monkeypatch, capsys):
    """Run the tool with the real uv and no index, on a package that needs `part` 1.0 or 2.0."""
    (wheels := tmp_path / "wheels").mkdir()
    for version in ("1.0", "2.0"):
        wheel(wheels, "part", version, f"VERSION = {version}")
    (project := tmp_path / "project").mkdir()
    (project / "backend.py").write_text(BACKEND)
    (project / "pyproject.toml").write_text(
        "[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']\n"
    )
    (tmp_path / "uv.toml").write_text(f"no-index = true\nfind-links = ['{wheels}']\n")
    monkeypatch.setenv("UV_CONFIG_FILE", str(tmp_path / "uv.toml"))
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setattr(check_install, "ROOT", project)
    monkeypatch.setattr(check_install, "LIBRARIES", "import course")
    monkeypatch.setattr(check_install, "find_python", lambda version, folder: sys.executable)

    def run(*args, need="part>=1", fault=""):
        wheel(project, "course", "1", COURSE, f"Requires-Dist: {need}\n", "bms-course=course:main")
        about = {"name": "course", "requires-python": ">=3.11,<3.13", "dependencies": [need]}
        monkeypatch.setattr(check_install, "PROJECT", about)
        monkeypatch.setenv("FAULT", fault)
        monkeypatch.setattr(sys, "argv", ["", *args])
        with pytest.raises(SystemExit) as stop:
            check_install.main()
        return stop.value.code, capsys.readouterr().out

    return run


@pytest.mark.slow
def test_both_installs_are_tried(check):
    status, said = check()
    assert status == 0 and said.count("): ok") == 2, said
    assert "oldest install, Python 3.11" in said and "newest install, Python 3.12" in said


@pytest.mark.slow
def test_a_fault_at_a_lower_bound_fails_only_the_oldest_install(check):
    status, said = check(fault="crash --help 1.0")
    assert status == 1 and "TypeError: a crash" in said
    outcomes = {line.split()[0]: line.split()[-1] for line in said.splitlines() if " s): " in line}
    assert outcomes == {"oldest": "FAILED", "newest": "ok"}


@pytest.mark.parametrize(
    "fault, message",
    [
        ("crash --model 2.0", "failed with status 1"),
        ("silent --model 2.0", "gave no row"),
        ("silent train 2.0", "did not print 'Trained for 2 steps'"),
    ],
)
@pytest.mark.slow
def test_a_command_that_crashes_or_does_nothing_fails(check, fault, message):
    status, said = check("--only", "newest", fault=fault)
    assert status == 1 and message in said


@pytest.mark.parametrize("need", ["part>=0.5", "part"])
@pytest.mark.slow
def test_a_lower_bound_that_was_not_tried_fails(check, need):
    status, said = check("--only", "oldest", need=need)
    assert status == 1 and f"{need} installs 1.0" in said


@needs_shell
def test_a_missing_python_comes_from_conda_or_uv_or_else_fails(tmp_path, monkeypatch):
    def program(name, body):
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)

    mkdir = shutil.which("mkdir")
    monkeypatch.setenv("PATH", str(tmp_path))
    program("uv", "exit 2")
    with pytest.raises(check_install.Failure, match="Put Python 3.14, micromamba"):
        check_install.find_python("3.14", tmp_path)
    program("uv", f'[ $2 = install ] && {mkdir} -p "$5/cpython/bin" && : > "$5/cpython/bin/python"')
    assert check_install.find_python("3.14", tmp_path) == f"{tmp_path}/python/cpython/bin/python"
    program("mamba", 'echo "$@" > asked')
    assert check_install.find_python("3.14", tmp_path) == f"{tmp_path}/python/bin/python"
    assert (tmp_path / "asked").read_text().endswith("--channel conda-forge python=3.14\n")
    program("uv", "echo /found/python")
    assert check_install.find_python("3.14", tmp_path) == "/found/python"


def test_the_readme_and_the_workflow_name_the_supported_pythons():
    oldest, *_, newest = check_install.supported_pythons()
    assert f"Python {oldest} to {newest}" in (ROOT / "README.md").read_text(encoding="utf-8")
    assert {oldest, newest} <= set((ROOT / ".github/workflows/test.yml").read_text().split())


@pytest.mark.parametrize("folder, status", [("checks", 0), ("reader", 1), ("reader/deep", 1)])
def test_the_import_check_reaches_every_sub_package_but_the_checks(tmp_path, folder, status):
    for package in ("", "checks", "reader", "reader/deep"):
        (tmp_path / "bms_course" / package).mkdir()
        (tmp_path / "bms_course" / package / "__init__.py").touch()
    (tmp_path / "bms_course" / folder / "part.py").write_text("import not_a_dependency")
    code = f"import sys; sys.prefix = sys.path[0] = {str(tmp_path)!r}\n{check_install.IMPORTS}"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, "not_a_dependency" in done.stderr) == (status, bool(status))
