"""Two processes on loopback train one model. Each runs this file as a script."""

import json
import os
import pickle
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest

from bms_course import batches, jobs
from bms_course.batches import from_records
from bms_course.config import Config
from bms_course.data import write_records
from bms_course.training import Plan, Trainer, mean_metrics
from bms_course.translator import Translator, load_model

pytestmark = pytest.mark.slow
SIZES = {"width": 16, "heads": 2, "hidden": 16, "vit_blocks": 0, "encoder_layers": 0}
CONFIG = Config(page=(32, 64), decoder_layers=1, dropout=0.0, **SIZES)
PLAN = Plan(2, 4, "adam", "trapezoid", 0.01, warmup=1, check_every=1)


def work(records, run, notes):
    """Train, and note the pictures that this worker read and what happened at each step."""
    found, example, step = (
        {"pictures": set(), "steps": []},
        from_records.example,
        Trainer.start_step,
    )

    def noted_example(picture, *args):
        found["pictures"].add(picture)
        return example(picture, *args)

    def noted_step(trainer, batch):
        before, metrics = trainer.model.get_weights(), step(trainer, batch)
        found["steps"].append((before, batch, mean_metrics([metrics]), trainer.model.get_weights()))
        return metrics

    with (
        patch.object(from_records, "usable_cores", lambda: 1),
        patch.object(from_records, "batches_per_pool", lambda size: 4),
        patch.object(from_records, "example", noted_example),
        patch.object(Trainer, "start_step", noted_step),
    ):
        jobs.train(records, run, CONFIG, PLAN)
    Path(notes).write_bytes(pickle.dumps(found))


def free_addresses(count):
    with ExitStack() as stack:
        servers = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [f"127.0.0.1:{server.getsockname()[1]}" for server in servers]


def test_two_workers_read_their_own_shards_and_make_one_update(tmp_path, rows):
    short = rows[0][2]._replace(inchi="InChI=1S/CH4/h1H4")  # so the workers' shapes differ
    labelled = [(str(i), rows[i][1], short if i % 2 else rows[i][2]) for i in range(8)]
    write_records(labelled, tmp_path / "records", validation=0)
    cluster, children = {"worker": free_addresses(2)}, []
    try:
        for i in range(2):
            task = json.dumps({"cluster": cluster, "task": {"type": "worker", "index": i}})
            env = os.environ | {
                "TF_CONFIG": task,
                "KERAS_BACKEND": "tensorflow",
                "no_proxy": "127.0.0.1",
            }
            paths = (tmp_path / name for name in ("records", "run", f"notes{i}"))
            children.append(subprocess.Popen([sys.executable, __file__, *paths], env=env))
        assert [child.wait(600) for child in children] == [0, 0]
    finally:
        for child in children:
            child.kill()
    first, second = (pickle.loads((tmp_path / f"notes{i}").read_bytes()) for i in range(2))
    pictures = [png for _, png, _ in labelled]
    assert (first["pictures"], second["pictures"]) == (set(pictures[::2]), set(pictures[1::2]))
    np.testing.assert_equal(first["steps"][-1][3], second["steps"][-1][3])
    np.testing.assert_equal(load_model(tmp_path / "run").get_weights(), first["steps"][-1][3])

    (before, _, metrics, after), model = first["steps"][0], Translator(CONFIG)
    names = "patches", "cells", "patch_mask", "tokens", "targets"
    halves = (worker["steps"][0][1] for worker in (first, second))
    joined = [{name: half[name][row] for name in names} for half in halves for row in range(2)]
    model.set_weights(before)
    alone = Trainer(model, PLAN).step(batches.collate(joined, CONFIG))
    assert metrics == pytest.approx(alone, rel=1e-4)
    wanted, moved = (
        np.concatenate([(a - b).ravel() for a, b in zip(weights, before)])
        for weights in (model.get_weights(), after)
    )
    assert np.linalg.norm(moved - wanted) < 0.05 * np.linalg.norm(wanted)


def test_a_senseless_cluster_is_named(monkeypatch):
    from bms_course.files import InputError
    from bms_course.jobs.workers import Workers

    for text in (
        "{not json",
        '{"cluster": {"worker": []}, "task": {"type": "worker", "index": 3}}',
    ):
        monkeypatch.setenv("TF_CONFIG", text)
        with pytest.raises(InputError, match="TF_CONFIG"):
            Workers()


if __name__ == "__main__":
    work(*sys.argv[1:])
