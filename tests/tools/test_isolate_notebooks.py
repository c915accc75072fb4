import os
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

ROOT = Path(__file__).parents[2]
CELL = """
import os
with open("seen", "a") as file:
    print(os.getpid(), os.environ.get("BMS_COURSE_SMALL_DATA"), file=file)
"""


@pytest.mark.slow
def test_nbdev_gives_each_notebook_a_process_and_small_data(tmp_path):
    (tmp_path / "pyproject.toml").write_bytes((ROOT / "pyproject.toml").read_bytes())
    (tmp_path / "nbs").mkdir()
    for name in "abc":
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CELL)])
        nbformat.write(notebook, tmp_path / "nbs" / f"{name}.ipynb")
    env = os.environ | {"PYTHONPATH": str(ROOT)}
    env.pop("BMS_COURSE_SMALL_DATA", None)
    command = Path(sys.executable).with_name("nbdev-test"), "--n-workers", "2"
    subprocess.run(command, cwd=tmp_path, env=env, check=True)
    processes, small = zip(*map(str.split, (tmp_path / "nbs" / "seen").read_text().splitlines()))
    assert len(set(processes)) == 3 and set(small) == {"1"}
