"""What released versions wrote must still open, and mean the same. Never regenerate these files."""

import json
import shutil
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from keras import ops

from bms_course.config import MODEL_VERSION
from bms_course.data import as_rows, read_records
from bms_course.files import InputError
from bms_course.jobs import preset_of_run, train
from bms_course.pictures import load_picture
from bms_course.runs import RUN_VERSION, Run
from bms_course.training import Plan, Trainer
from bms_course.translator import load_model

pytestmark = pytest.mark.slow

STORED = Path(__file__).parent / "stored" / "v1"


def test_records():
    rows = list(as_rows(read_records(STORED / "records"), STORED / "records"))
    assert [(i, label.inchi, label.bond_length) for i, _, label in rows] == [
        ("ethanol", "InChI=1S/C2H6O/c1-2-3/h3H,2H2,1H3", "25"),
        ("pyridine", "InChI=1S/C5H5N/c1-2-4-6-5-3-1/h1-5H", "25"),
    ]
    assert all(load_picture(picture).any() for _, picture, _ in rows)


@pytest.mark.parametrize(("model", "example"), [("run", "pointer"), ("textbook.npz", "textbook")])
def test_models(model, example):
    batch = dict(np.load(STORED / f"{example}-example.npz"))
    expected = batch.pop("logits")
    found = ops.convert_to_numpy(load_model(STORED / model)(batch)["logits"])
    np.testing.assert_allclose(found, expected, atol=1e-3)


def test_a_model_keeps_its_way_with_blank_patches(tmp_path):
    old, new = (load_model(STORED.parent / v / "textbook.npz") for v in ("v1", "v2"))
    assert (old.config.skip_blank, new.config.skip_blank) == (False, True)
    np.testing.assert_equal(old.get_weights(), new.get_weights())
    asked, plan = replace(old.config, skip_blank=True), Plan(steps=0)
    with patch("bms_course.jobs.train_run.fit", lambda trainer, *_: trainer.model.config):
        assert (
            train(STORED / "records", tmp_path, asked, plan, STORED / "textbook.npz") == old.config
        )


def test_run_folder(tmp_path):
    shutil.copytree(STORED / "run", tmp_path / "run")
    settings = json.loads((STORED / "run" / "run.json").read_text())["settings"]
    model = load_model(STORED / "run")
    best = model.get_weights()
    model.set_weights([0 * array for array in best])
    optimizer = Trainer(model, Plan(optimizer="muon")).optimizer
    log = Run(tmp_path / "run", settings).restore(model, optimizer)
    assert log[-1]["step"] == int(optimizer.iterations.numpy()) == 2
    np.testing.assert_equal(model.get_weights(), best)


def test_a_run_carries_on_with_its_own_settings_and_vocabulary(tmp_path):
    shutil.copytree(STORED / "run", tmp_path / "run")
    config, plan = preset_of_run(tmp_path / "run", steps=3)
    assert config == load_model(STORED / "run").config
    assert train(STORED / "records", tmp_path / "run", config, plan)[-1]["step"] == 3


def test_a_version_3_model_and_a_version_2_run_mean_what_they_did(tmp_path):
    batch = dict(np.load(STORED.parent / "v3" / "textbook-example.npz"))
    expected = batch.pop("logits")
    found = ops.convert_to_numpy(load_model(STORED.parent / "v3" / "textbook.npz")(batch)["logits"])
    np.testing.assert_allclose(found, expected, atol=1e-3)
    with pytest.raises(InputError, match="saved with keras.Dense tanh"):
        load_model(STORED.parent / "v3" / "custom.npz")
    shutil.copytree(STORED.parent / "v2" / "run", tmp_path / "run")
    start = STORED.parent / "v3" / "textbook.npz"
    log = train(STORED / "records", tmp_path / "run", *preset_of_run(tmp_path / "run"), start)
    assert [row["step"] for row in log] == [2]


def test_the_present_version_of_each_format_has_an_example():
    assert (STORED.parent / f"v{MODEL_VERSION}" / "textbook.npz").is_file()
    assert (STORED.parent / f"v{RUN_VERSION}" / "run" / "run.json").is_file()
