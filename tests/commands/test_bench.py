import json
from dataclasses import replace

import pytest

pytestmark = pytest.mark.slow


def test_bench_reports_every_figure(cli, folder, rows, monkeypatch):
    from bms_course.batches import from_records
    from bms_course.jobs import benchmark
    from bms_course.training import PLANS

    monkeypatch.setattr(benchmark, "_SECONDS", 0.2)
    monkeypatch.setitem(PLANS, "tiny", replace(PLANS["tiny"], batch_size=12, optimizer="adam"))
    for module in (benchmark, from_records):
        monkeypatch.setattr(module, "batches_per_pool", lambda size: 1)
    outcome = cli("bench", folder / "images", folder / "labels.csv", "--preset", "tiny", "--json")
    figures = json.loads(outcome.out)
    assert figures.keys() == {"train", "train_with_feed", "feed", "first_step", "decode"}
    assert min(figures.values()) > 0
