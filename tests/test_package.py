import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
USE = """
import sys
import bms_course
from bms_course.course import running_molecule
from bms_course.settings import SAMPLES

assert bms_course.__file__.startswith(sys.argv[1]) and str(SAMPLES).startswith(sys.argv[1])
assert len(list(SAMPLES.rglob("*.png"))) == 240
molecule = running_molecule()
assert bms_course.read(molecule.ink).inchi == molecule.inchi
assert not {"nbdev", "fastcore"} & set(sys.modules)
"""


def test_the_wheel_reads_a_molecule_outside_the_checkout_on_jax(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    env = {**os.environ, "PYTHONPATH": str(tmp_path / "site"), "KERAS_BACKEND": "jax"}
    subprocess.run([sys.executable, "-c", USE, tmp_path], cwd=tmp_path, env=env, check=True)
