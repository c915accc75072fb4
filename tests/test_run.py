import os
import runpy
import sys
from pathlib import Path
from unittest.mock import MagicMock, Mock

import check_install
import nbformat
import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("minor", range(9, 18))
def test_run_takes_the_pythons_that_the_package_does(minor, monkeypatch):
    main, install = runpy.run_path(str(ROOT / "run"))["main"], Mock()
    supported = check_install.supported_pythons()
    system = Mock(version_info=(3, minor, 1), exit=sys.exit)
    main.__globals__.update(sys=system, install=install, call=Mock())
    monkeypatch.setenv("PATH", os.environ["PATH"])  # `main` changes it
    if f"3.{minor}" in supported:
        main("install")
        install.assert_called_once()
    else:
        with pytest.raises(SystemExit, match=f"{supported[0]} to {supported[-1]}.* is 3.{minor}"):
            main("install")


def load_run(**changes):
    """The names in the script `run`, with some of them replaced."""
    names = runpy.run_path(str(ROOT / "run"))["main"].__globals__
    names.update(changes)
    return names


@pytest.mark.parametrize("command, last", [("quick", []), ("test", ["nbdev-test"])])
def test_quick_is_the_start_of_test_without_the_slow_tests(command, last, monkeypatch):
    monkeypatch.setenv("PATH", os.environ["PATH"])
    call, export, system = Mock(), Mock(), MagicMock()
    installs = system.Popen.return_value.__enter__.return_value
    installs.returncode = 0
    main = load_run(install=Mock(), call=call, check_export=export, subprocess=system)["main"]
    main(command)
    assert system.Popen.called == (command == "test")
    calls = {each.args[0]: each.args[1:] for each in call.call_args_list}
    assert export.called and list(calls) == ["ruff", "mypy", "lint-imports", "pytest", *last]
    assert ("not slow" in calls["pytest"]) == (command == "quick")
    installs.returncode = 1
    with pytest.raises(SystemExit, match="fresh install failed"):
        main("test")


@pytest.mark.slow
def test_an_unclean_notebook_of_any_name_is_out_of_sync(tmp_path):
    (tmp_path / "pyproject.toml").write_bytes((ROOT / "pyproject.toml").read_bytes())
    for folder in ("bms_course", "nbs/api/files"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "bms_course" / "__init__.py").write_text('__version__ = "1"\n')
    cell = nbformat.v4.new_code_cell("x = 1", execution_count=7)
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), tmp_path / "nbs/api/files/output.ipynb")
    with pytest.raises(SystemExit, match="Out of sync.*nbs/api/files/output.ipynb"):
        load_run(ROOT=tmp_path, BIN=Path(sys.executable).parent)["check_export"]()
