import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from bms_course.reader import predictor_for
from bms_course.settings import SAMPLES

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parent.parent
USE = """
import json, os, sys
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
import bms_course
from bms_course.course import running_molecule
from bms_course.reader import predictor_for
from bms_course.settings import SAMPLES

assert bms_course.__file__.startswith(sys.argv[1]) and str(SAMPLES).startswith(sys.argv[1])
assert len(list(SAMPLES.rglob("*.png"))) == 240
molecule = running_molecule()
assert bms_course.read(molecule.ink).inchi == molecule.inchi
assert not {"keras", "tensorflow", "jax"} & set(sys.modules)
assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
pictures = sorted(SAMPLES.rglob("*.png"))[:12]
with open("answers.json", "w") as file:
    json.dump([(r.inchi, r.confidence) for r in predictor_for(keras=True)(pictures)], file)
assert sys.modules["keras"].backend.backend() == "jax"
assert not {"nbdev", "fastcore"} & set(sys.modules)
"""


def test_the_wheel_reads_on_jax_outside_the_checkout_as_tensorflow_and_onnx_do_here(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    env = {**os.environ, "PYTHONPATH": str(tmp_path / "site"), "KERAS_BACKEND": "jax"}
    subprocess.run([sys.executable, "-c", USE, tmp_path], cwd=tmp_path, env=env, check=True)
    inchis, confidences = zip(*json.loads((tmp_path / "answers.json").read_text()))
    for keras in (True, False):
        here = list(predictor_for(keras=keras)(sorted(SAMPLES.rglob("*.png"))[:12]))
        assert list(inchis) == [result.inchi for result in here]
        assert confidences == pytest.approx([result.confidence for result in here], abs=0.01)
