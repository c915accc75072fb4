from types import SimpleNamespace

import pytest

from bms_course.jobs.hardware import report_devices

pytestmark = pytest.mark.slow
CARD = "echo 'GPU 0: NVIDIA L4 (UUID: GPU-0)'"


@pytest.fixture
def report(tmp_path, monkeypatch, capsys):
    """The lines for some devices, on a machine whose `nvidia-smi` is this shell script."""
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)

    def run(script, kind="CPU", replicas=1):
        if script:
            (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\n{script}\n")
            (tmp_path / "nvidia-smi").chmod(0o755)
        report_devices("Training", SimpleNamespace(kind=kind, replicas=replicas))
        return capsys.readouterr().err.splitlines()

    return run


@pytest.mark.parametrize("script", ["", "echo 'No devices found.'", "echo 'has failed'; exit 9"])
def test_with_no_card_only_the_cpu_is_named(report, script):
    (line,) = report(script)
    assert line.startswith("Training on 1 CPU device, with ")


def test_a_card_that_is_not_used_is_named_with_the_remedy(report, monkeypatch):
    _, line = report(CARD)
    assert "NVIDIA L4 that" in line and "install" in line
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert "unset CUDA_VISIBLE_DEVICES" in report(CARD)[1]


def test_cards_that_are_used_need_no_remedy(report):
    (line,) = report(CARD, "GPU", 2)
    assert line.startswith("Training on 2 GPU devices")
