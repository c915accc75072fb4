import os
import subprocess
from importlib import metadata
from pathlib import Path
from unittest.mock import patch

import pytest
from hatchling.metadata.core import ProjectMetadata
from hatchling.metadata.spec import construct_metadata_file_2_4
from hatchling.plugin.manager import PluginManager
from packaging.version import Version

from bms_course import course
from bms_course.course import hosted, start
from bms_course.course.hosted import shortfall

COLAB, KAGGLE = {"COLAB_RELEASE_TAG": "1"}, {"KAGGLE_KERNEL_RUN_TYPE": "Interactive"}

NEEDS = [
    "epam.indigo>=1.30",
    "keras>=3.13.2",
    "tensorflow>=2.20",
    "jax>=0.7.2; extra == 'jax'",
    "ruff; extra == 'dev'",
]


@pytest.mark.parametrize(
    "variables, backend",
    [
        ({}, "tensorflow"),
        (COLAB, "tensorflow"),
        (COLAB | {"COLAB_TPU_1VM": "1"}, "jax"),
        (KAGGLE | {"ISTPUVM": "1"}, "jax"),
        (KAGGLE | {"COLAB_TPU_1VM": "1"}, "tensorflow"),
        (KAGGLE | {"ISTPUVM": "1", "KERAS_BACKEND": "tensorflow"}, "tensorflow"),
    ],
)
def test_set_up_chooses_the_backend_and_installs_only_on_a_host(variables, backend):
    with (
        patch.dict(os.environ, variables, clear=True),
        patch.object(start, "install_missing") as install,
        patch("matplotlib.rcParams", {}),
        patch("numpy.set_printoptions"),
    ):
        course.set_up()
        assert os.environ["KERAS_BACKEND"] == backend
    assert install.called == bool(variables)


def test_one_tensorflow_is_enough_and_an_old_keras_is_kept():
    have = {"keras": Version("3.10"), "jax": Version("0.7.2"), "epam-indigo": Version("1.30")}
    assert hosted.shortfall(NEEDS, have)[0] == ["tensorflow>=2.20"]
    assert hosted.shortfall(NEEDS, have, tpu=True)[0] == ["tensorflow-cpu>=2.20"]
    missing, notes = hosted.shortfall(NEEDS, have | {"tensorflow-cpu": Version("2.20")})
    assert (missing, notes) == ([], ["Keeping keras 3.10; the course expects >=3.13.2."])


@pytest.fixture
def host(tmp_path, monkeypatch):
    """Pretend that the given `name version` packages are all that is installed."""

    def have(*packages):
        for i, (name, version) in enumerate(map(str.split, packages)):
            (tmp_path / str(i)).mkdir()
            (tmp_path / str(i) / "METADATA").write_text(f"Name: {name}\nVersion: {version}\n")
        found = [metadata.PathDistribution(tmp_path / str(i)) for i in range(len(packages))]
        monkeypatch.setattr(metadata, "distributions", lambda: found)
        monkeypatch.setattr(metadata, "requires", lambda name: NEEDS)

    return have


def test_pip_is_given_what_is_missing_and_a_pin_for_the_rest(host, monkeypatch):
    def pip(command, **options):
        pins, *wanted = command[command.index("--constraint") + 1 :]
        assert wanted == ["epam-indigo>=1.30", "jax>=0.7.2"]
        assert Path(pins).read_text() == "keras==3.13.2\ntensorflow-cpu==2.20\nlibtpu==0.0.21\n"
        return subprocess.CompletedProcess(command, 1, "", "a conflict")

    host("Keras 3.13.2", "tensorflow_cpu 2.20", "libtpu 0.0.21", "keras 2.0", "apt 1.1ubuntu2")
    monkeypatch.setattr(subprocess, "run", pip)
    with pytest.raises(RuntimeError, match="a conflict"):
        hosted.install_missing()


def test_pip_is_not_run_when_nothing_is_missing(host, capsys):
    host("keras 3.13.2", "tensorflow 2.20", "jax 0.7.2", "epam.indigo 1.30")
    with patch("subprocess.run") as pip:
        hosted.install_missing()
    assert not pip.called and capsys.readouterr() == ("", "")


ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("tpu, expected", [(False, "tensorflow"), (True, "tensorflow-cpu")])
def test_a_host_is_not_given_the_gpu_extra(tpu, expected):
    lines = construct_metadata_file_2_4(ProjectMetadata(str(ROOT), PluginManager())).splitlines()
    needs = [line.split(": ", 1)[1] for line in lines if line.startswith("Requires-Dist: ")]
    assert any(need.startswith("tensorflow[and-cuda]") and "'gpu'" in need for need in needs)
    missing, _ = shortfall(needs, {}, tpu)
    assert [need.split(">")[0] for need in missing if "tensorflow" in need] == [expected]
