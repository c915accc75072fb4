"""Training on pictures that are drawn as they are needed."""

import json
import re
from contextlib import closing
from dataclasses import replace
from itertools import islice
from random import Random

import numpy as np
import pytest

from bms_course.batches import online_data
from bms_course.batches.examples import ModelSpec
from bms_course.batches.online_data import online_batches
from bms_course.config import Config
from bms_course.drawing import RECIPES
from bms_course.drawing.recipes import decoy
from bms_course.inchi import Tokenizer
from bms_course.smiles import NOTHING, PLACEHOLDER, SMILES_TOKENS, walk_of

DEMO = ModelSpec(
    Config("smiles", None, positions="none", patch_size=10, window=18, relative=True, pointer=True),
    Tokenizer(SMILES_TOKENS),
)


@pytest.fixture(autouse=True)
def small_pools(monkeypatch):
    """Pools of two batches."""
    monkeypatch.setattr(online_data, "batches_per_pool", lambda size: 2)


@pytest.mark.slow
@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_batches_depend_on_neither_the_first_step_nor_the_workers(monkeypatch):
    def batches(cores, start, count):
        monkeypatch.setattr(online_data, "usable_cores", lambda: cores)
        tiniest = replace(RECIPES["small"], atoms=(4, 8), bond_lengths=(15,))
        with closing(online_batches(tiniest, DEMO, 8, seed=1, start=start)) as stream:
            return list(islice(stream, count))

    unbroken = batches(2, 0, 11)
    np.testing.assert_equal(batches(1, 9, 2), unbroken[9:])
    assert not np.array_equal(unbroken[3]["tokens"], unbroken[9]["tokens"])


def test_a_chunk_is_used_in_three_pools_that_lie_apart():
    pools = [online_data._chunks_of(pool) for pool in range(60)]
    assert all(len(set(chunks)) == 3 for chunks in pools)
    assert [i for i, chunks in enumerate(pools) if 5 in chunks] == [5, 8, 11]


def test_decoys_are_of_both_kinds_and_have_a_position_for_every_token():
    rng = Random(0)
    drawn = [decoy(rng) for _ in range(40)]
    assert {(d.smiles == NOTHING, PLACEHOLDER in d.smiles) for d in drawn} == {(1, 0), (0, 1)}
    assert all(len(d.xy) == len(walk_of(d.smiles).atoms) and not d.inchi for d in drawn)


@pytest.mark.slow
def test_train_draws_its_own_pictures_and_carries_on_with_no_preset(cli, tmp_path, monkeypatch):
    from bms_course.translator import PRESETS

    sizes = {"width": 16, "heads": 1, "hidden": 16, "vit_blocks": 0, "decoder_layers": 1}
    monkeypatch.setitem(PRESETS, "demo", replace(DEMO.config, **sizes))
    train = "train", "--draw", "small", "-o", tmp_path / "run"
    first = cli(*train, "--preset", "demo", "--steps", 1)
    assert first.status == 0 and re.search(r"\d+ pictures/s, \d+% waiting for data", first.err)
    assert "Trained for 1 steps" in cli(*train).err
    assert json.loads((tmp_path / "run" / "run.json").read_text())["settings"]["pointer"]
    assert "different records" in cli("train", "--draw", "rough", "-o", tmp_path / "run").err
    assert "either a folder of records or --draw" in cli("train", "-o", tmp_path / "new").err
