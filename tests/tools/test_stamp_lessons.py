"""Badges, the set-up cell and its installer. tools/rehearse_hosted.py tries them for real."""

import json
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock, patch

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from bms_course import course
from bms_course.course import hosted

ROOT = Path(__file__).parents[2]

tool = SimpleNamespace(**runpy.run_path(str(ROOT / "tools" / "stamp_lessons.py")))

FORK, NOWHERE = tool.Home("ada/course", "v2"), tool.Home(f"{tool.PLACEHOLDER}/course", "main")

COLAB, KAGGLE = {"COLAB_RELEASE_TAG": "1"}, {"KAGGLE_KERNEL_RUN_TYPE": "Interactive"}


@pytest.mark.parametrize("path", tool.notebooks(), ids=lambda p: f"{p.parent.name}/{p.stem}")
def test_notebook_is_stamped_and_sets_up_first(path):
    home = tool.read_home()
    up_to_date = json.loads(tool.stamped(path, home)) == json.loads(path.read_bytes())
    assert up_to_date, "run python3 tools/stamp_lessons.py"
    code = [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    assert next(s for s in code if not s.startswith("#| default_exp")) == tool.set_up_cell(home)


def lesson(folder, opening="# 1. Title\n\n> In a line.\n\nProse.", code=(tool.PLAIN_CELL,)):
    path = folder / "01_title.ipynb"
    nbformat.write(
        new_notebook(cells=[new_markdown_cell(opening), *map(new_code_cell, code)]), path
    )
    return path


@pytest.mark.parametrize("front", ["# 1. Title", "# 1. Title\n\n> In a line."])
def test_a_second_stamp_replaces_the_first(tmp_path, front):
    path = lesson(tmp_path, f"{front}\n\nProse.")
    direct = tool.stamped(path, FORK, tmp_path)
    for home in (NOWHERE, FORK, FORK):
        path.write_text(tool.stamped(path, home, tmp_path))
    assert path.read_text() == direct and tool.PLACEHOLDER not in direct
    *before, badges, after = nbformat.read(path, 4).cells[0].source.split("\n\n")
    assert ("\n\n".join(before), after) == (front, "Prose.")
    assert badges.count("/ada/course/blob/v2/01_title.ipynb)") == 2


@pytest.mark.parametrize(
    "change, cause",
    [
        ({"opening": "No title."}, "Title"),
        ({"code": ()}, "0 do"),
        ({"code": [tool.PLAIN_CELL] * 2}, "2 do"),
        ({"code": [f"{tool.PLAIN_CELL}\nkept = 1"]}, "would be lost"),
    ],
)
def test_a_notebook_of_another_shape_is_refused(tmp_path, change, cause):
    with pytest.raises(ValueError, match=f"01_title.*{cause}"):
        tool.stamped(lesson(tmp_path, **change), FORK, tmp_path)


def test_the_repository_is_a_github_url(tmp_path):
    def home(url, branch="v2"):
        (tmp_path / "settings.ini").write_text(f"[course]\nrepository = {url}\nbranch = {branch}")
        return tool.read_home(tmp_path / "settings.ini")

    for end in ("", "/", ".git"):
        assert home(f"https://github.com/ada/course{end}") == FORK
    for url in ("", "git@github.com:ada/course", "https://github.com/ada/course/tree/v2"):
        with pytest.raises(ValueError, match="repository must"):
            home(url)
    with pytest.raises(ValueError, match="branch must"):
        home("https://github.com/ada/course", "")


def run_cell(home, variables, installed, status=0):
    """The sources that the set-up cell asks pip for."""
    pip = Mock(return_value=subprocess.CompletedProcess([], status, "", "no network"))
    with (
        patch.dict(os.environ, variables, clear=True),
        patch("importlib.metadata.distributions", return_value=[object()] * installed),
        patch("subprocess.run", pip),
        patch.object(course, "set_up") as set_up,
    ):
        scope = {}
        exec(tool.set_up_cell(home), scope)
        assert scope["hosted"] == hosted.is_hosted()
    set_up.assert_called_once()
    assert all("--no-deps" in call.args[0] for call in pip.call_args_list)
    return [call.args[0][-1] for call in pip.call_args_list]


def test_the_cell_installs_only_on_a_host_that_lacks_the_course():
    for host in (COLAB, KAGGLE):
        assert run_cell(FORK, host, False) == ["git+https://github.com/ada/course@v2"]
        assert run_cell(NOWHERE, host, True) == []
    assert run_cell(FORK, {"KAGGLE_USERNAME": "ada"}, False) == []
    with pytest.raises(AssertionError, match="no network"):
        run_cell(FORK, COLAB, False, status=1)


def test_the_placeholder_stops_the_cell_unless_a_source_is_given():
    with pytest.raises(AssertionError, match="settings.ini"):
        run_cell(NOWHERE, COLAB, False)
    assert run_cell(NOWHERE, COLAB | {"BMS_COURSE_SOURCE": "a.whl"}, False) == ["a.whl"]


def test_the_script_needs_only_python_and_stamps_once(tmp_path):
    for name in ("tools", "nbs"):
        (tmp_path / name).mkdir()
    script = shutil.copy(ROOT / "tools" / "stamp_lessons.py", tmp_path / "tools")
    settings = "[course]\nrepository = https://github.com/ada/course\nbranch = v2"
    (tmp_path / "settings.ini").write_text(settings)
    path = lesson(tmp_path / "nbs")
    said = [subprocess.check_output([sys.executable, "-S", script], text=True) for _ in range(2)]
    assert said == [f"stamped {path}\n", ""] and "ada/course@v2" in path.read_text()
