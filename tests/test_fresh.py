"""Training on pictures that are drawn as they are needed, and labels for atoms with no ink."""

import json
import os
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from itertools import islice
from random import Random

import numpy as np

from bms_course.drawing import RECIPES
from bms_course.fresh import decoy, online_batches
from bms_course.inchi import Tokenizer
from bms_course.pointer import pointer_labels
from bms_course.smiles import NOTHING, PLACEHOLDER, SMILES_TOKENS, walk_of
from bms_course.translator import PRESETS

TOKENIZER = Tokenizer(SMILES_TOKENS)


def test_a_resumed_stream_gives_the_batches_that_an_unbroken_one_gives():
    def batches(start, count):
        tiniest = replace(RECIPES["small"], atoms=(4, 8), bond_lengths=(15,))
        stream = online_batches(tiniest, PRESETS["demo"], TOKENIZER, 32, seed=1, start=start)
        with closing(stream):
            return list(islice(stream, count))

    *earlier, last = batches(0, 3)
    np.testing.assert_equal(batches(2, 1), [last])
    assert not np.array_equal(earlier[0]["tokens"], last["tokens"])


def test_decoys_are_of_both_kinds_and_have_a_position_for_every_token():
    rng = Random(0)
    drawn = [decoy(rng) for _ in range(40)]
    assert {(d.smiles == NOTHING, PLACEHOLDER in d.smiles) for d in drawn} == {(1, 0), (0, 1)}
    assert all(len(d.xy) == len(walk_of(d.smiles).atoms) and not d.inchi for d in drawn)


def test_the_end_of_a_vanished_line_shares_its_neighbours_patch():
    cells = np.array([(0, 0), (0, 1), (0, 2)])
    atoms = np.array([(0.5, 0.5), (0.5, 2.5), (2.2, 2.5)])  # the last is far below any ink
    labels = pointer_labels("COC", atoms, cells, TOKENIZER, np.random.default_rng(0))
    assert labels["aim"].tolist() == [0, 2, 2, 2]
    assert labels["element"].tolist() == [TOKENIZER.ids["C"], 0, TOKENIZER.ids["O"]]
    assert labels["taken_at"][2] == 2


def test_train_draws_its_own_pictures_and_carries_on_with_no_preset(cli, tmp_path):
    train = "train", "--draw", "small", "-o", tmp_path / "run"
    assert cli(*train, "--preset", "demo", "--steps", 1).status == 0
    assert "Trained for 1 steps" in cli(*train).err
    assert json.loads((tmp_path / "run" / "run.json").read_text())["settings"]["pointer"]
    assert "different records" in cli("train", "--draw", "rough", "-o", tmp_path / "run").err
    assert "either a folder of records or --draw" in cli("train", "-o", tmp_path / "new").err


def test_a_killed_run_leaves_no_folder_of_pictures(tmp_path):
    code = """
import os, signal
from bms_course.drawing import RECIPES
from bms_course.fresh import online_batches
from bms_course.inchi import Tokenizer
from bms_course.smiles import SMILES_TOKENS
from bms_course.translator import PRESETS
batches = online_batches(RECIPES["small"], PRESETS["demo"], Tokenizer(SMILES_TOKENS), 8)
next(batches)
print(*[name for name in os.listdir(os.environ["TMPDIR"]) if name.startswith("tmp")], flush=True)
os.kill(os.getpid(), signal.SIGKILL)
"""
    env = os.environ | {"TMPDIR": str(tmp_path)}
    # The pipe stays open, and so this waits, until every worker has ended.
    done = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, timeout=200)
    assert done.stdout.split() and not list(tmp_path.glob("tmp*/chunk*"))
