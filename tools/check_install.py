"""Install the package into new environments, and use it there from outside the checkout.

`newest` has the newest supported Python and the newest dependencies. `oldest` has the oldest
Python, with each direct dependency at its lower bound. It needs uv. See docs/development.md.
"""

import argparse
import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

ROOT = Path(__file__).resolve().parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
RESOLUTIONS = {"newest": "highest", "oldest": "lowest-direct"}
OWN_VARIABLES = ("PYTHON", "KERAS_", "JAX_", "XLA_", "TF_", "BMS_COURSE_")
# Most of the time goes on compiling, so XLA is told to optimise less.
QUICK = "--xla_backend_optimization_level=0 --xla_llvm_disable_expensive_passes=true"
PICTURE = ROOT / "docs" / "salicylic_acid.png"
INCHI = "InChI=1S/C7H6O3/c8-6-4-2-1-3-5(6)7(9)10/h1-4,8H,(H,9,10)"

IMPORTS = """\
import importlib, pkgutil, sys
import bms_course

assert bms_course.__file__.startswith(sys.prefix), bms_course.__file__
for module in pkgutil.walk_packages(bms_course.__path__, "bms_course."):
    if not module.name.startswith("bms_course.checks."):
        importlib.import_module(module.name)
"""
# Uses the dependencies that `demo`, `train` and `predict` do not reach.
LIBRARIES = f"""{IMPORTS}
import keras, numpy as np, onnxruntime, pandas as pd, tensorflow as tf, tf2onnx
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file, save_file

x = np.arange(6, dtype="float32").reshape(2, 3)
save_file(dict(x=x), "x.safetensors")
np.testing.assert_array_equal(load_file("x.safetensors")["x"], x)
pd.DataFrame(x).to_excel("x.xlsx", index=False)
np.testing.assert_array_equal(pd.read_excel("x.xlsx"), x)

layer, signature = keras.layers.Dense(4), [tf.TensorSpec((None, 3), name="x")]
expected = layer(x)
function = tf.function(lambda x: layer(x), input_signature=signature, autograph=False)
graph, _ = tf2onnx.convert.from_function(function, signature, opset=17)
(found,) = onnxruntime.InferenceSession(graph.SerializeToString()).run(None, dict(x=x))
np.testing.assert_allclose(found, expected, atol=1e-5)
"""


class Failure(Exception):
    """A step that did not do what it should."""


def call(*command: object, cwd: Path, status: tuple[int, ...] = (0,), says: str = "") -> str:
    """The output of a command, which must end with a `status`, print `says` and not crash."""
    env = {key: value for key, value in os.environ.items() if not key.startswith(OWN_VARIABLES)}
    words = list(map(str, command))
    done = subprocess.run(
        words, cwd=cwd, env=env | {"XLA_FLAGS": QUICK}, capture_output=True, text=True
    )
    output = done.stdout + done.stderr
    if done.returncode not in status or "Traceback (most recent" in output:
        problem = f"failed with status {done.returncode}"
    elif says not in output:
        problem = f"did not print {says!r}"
    else:
        return done.stdout
    raise Failure(f"`{' '.join(words).splitlines()[0]}` {problem}:\n{output[-3000:]}")


def supported_pythons() -> list[str]:
    """The versions that `requires-python` allows, oldest first."""
    return list(SpecifierSet(PROJECT["requires-python"]).filter(f"3.{i}" for i in range(100)))


def find_python(version: str, folder: Path) -> str:
    """A Python that is already here, or else conda-forge's, or else uv's. Both go in `folder`."""
    find = "uv", "python", "find", "--no-project", "--system", version
    if found := call(*find, cwd=folder, status=(0, 1, 2)).strip():
        return found
    prefix = folder / "python"
    if conda := next(filter(None, map(shutil.which, ["micromamba", "mamba", "conda"])), None):
        channel = "--override-channels", "--channel", "conda-forge"
        create = conda, "create", "--yes", "--quiet", "--prefix", prefix, *channel
        call(*create, f"python={version}", cwd=folder)
        return str(prefix / ("python.exe" if os.name == "nt" else "bin/python"))
    try:
        call("uv", "python", "install", "--no-bin", "--install-dir", prefix, version, cwd=folder)
    except Failure as error:
        advice = f"Put Python {version}, micromamba, mamba or conda on PATH."
        raise Failure(f"{error}\nThere is no Python {version}. {advice}") from None
    return str(next(prefix.glob("*/python.exe" if os.name == "nt" else "*/bin/python")))


def above_lower_bounds(requirements: list[str], versions: dict[str, str]) -> list[str]:
    """A line for each requirement that is not installed at exactly its lower bound."""
    lines = []
    for need in map(Requirement, requirements):
        if need.marker and not need.marker.evaluate():
            continue
        bounds = [Version(part.version) for part in need.specifier if part.operator == ">="]
        version = versions[canonicalize_name(need.name)]
        if Version(version) not in bounds:
            lines.append(f"{need} installs {version}; make that its lower bound")
    return lines


def install(name: str, version: str, folder: Path) -> Path:
    """Install the package into a new environment in `folder`. Returns its folder of programs."""
    venv = folder / "venv"
    call("uv", "venv", "--no-project", "--python", find_python(version, folder), venv, cwd=folder)
    options = "--python", venv, "--resolution", RESOLUTIONS[name]
    call("uv", "pip", "install", *options, "--refresh-package", PROJECT["name"], ROOT, cwd=folder)
    listed = json.loads(call("uv", "pip", "list", "--python", venv, "--format=json", cwd=folder))
    versions = {str(canonicalize_name(package["name"])): package["version"] for package in listed}
    if name == "oldest" and (lines := above_lower_bounds(PROJECT["dependencies"], versions)):
        raise Failure("\n".join(lines))
    return venv / ("Scripts" if os.name == "nt" else "bin")


def use(programs: Path, folder: Path) -> None:
    """Do in `folder` what a new user does first."""
    course = programs / "bms-course"
    call(course, "train", "--help", cwd=folder, says="Train a model")
    call(course, "evaluate", cwd=folder, status=(2,), says="Missing argument")
    call(course, "predict", PICTURE, cwd=folder, says=INCHI)
    call(programs / "python", "-c", LIBRARIES, cwd=folder)
    demo = "demo -o demo --pictures 32 --steps 2"
    call(course, *demo.split(), cwd=folder, says="exact")
    train = "train demo/records -o run --preset tiny --steps 2 --batch-size 8"
    call(course, *train.split(), cwd=folder, says="Trained for 2 steps")
    # After two steps the answer may be no molecule, for which the status is 1.
    table = call(course, "predict", PICTURE, "--model", "run", cwd=folder, status=(0, 1))
    if [row[0] for row in csv.reader(table.splitlines())] != ["image_id", PICTURE.stem]:
        raise Failure(f"the trained model gave no row for {PICTURE.name}:\n{table}")


def check(name: str) -> bool:
    """Install and use the package, print the outcome, and return whether all went well."""
    version, start = supported_pythons()[0 if name == "oldest" else -1], time.monotonic()
    problem = ""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve()
        try:
            use(install(name, version, folder), folder)
        except (Failure, OSError) as error:
            problem = f"FAILED\n{error}"
    seconds = time.monotonic() - start
    print(f"{name} install, Python {version} ({seconds:.0f} s): {problem or 'ok'}", flush=True)
    return not problem


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=RESOLUTIONS, help="default: both, side by side")
    args = parser.parse_args()
    if not shutil.which("uv"):
        sys.exit("Building the environments needs uv: `pip install uv`.")
    with ThreadPoolExecutor() as pool:
        passed = list(pool.map(check, [args.only] if args.only else RESOLUTIONS))
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
