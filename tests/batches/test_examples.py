import subprocess
import sys

import numpy as np
import pytest

from bms_course.batches import collate, example
from bms_course.batches.examples import ModelSpec
from bms_course.batches.pointer_labels import pointer_labels
from bms_course.config import Config
from bms_course.inchi import Tokenizer
from bms_course.scale import frame
from bms_course.smiles import ATOMS, SMILES_TOKENS
from bms_course.tables import Label

TINY = ModelSpec(Config(page=(96, 192)), Tokenizer())
DEMO = ModelSpec(
    Config("smiles", None, positions="none", patch_size=10, window=18, relative=True, pointer=True),
    TOKENIZER := Tokenizer(SMILES_TOKENS),
)


def test_a_very_long_label_is_not_cut(rows):
    inchi = "InChI=1S/" + "C-" * 400
    batch = collate([example(rows[0][1], Label(inchi), TINY)], TINY.config, rows=2)
    assert TINY.tokenizer.decode(batch["targets"][0]) == inchi
    assert batch["weights"].sum(1) == pytest.approx([1, 0])


def test_the_pointer_aims_at_each_atom(molecule):
    arrays = example(molecule.ink, molecule.label, DEMO)
    _, zoom, origin = frame(molecule.ink, DEMO.config, bond_length=molecule.bond_length)
    aims = arrays["aim"][[DEMO.tokenizer.tokens[i] in ATOMS for i in arrays["targets"]]]
    places = arrays["cells"][aims] + 0.5 + arrays["offset"][aims]
    assert len(set(aims)) == 10 and abs(arrays["offset"][aims]).max() < 1
    np.testing.assert_allclose(((places - origin) / zoom)[:, ::-1], molecule.xy, atol=0.1)


def test_the_end_of_a_vanished_line_shares_its_neighbours_patch():
    cells = np.array([(0, 0), (0, 1), (0, 2)])
    atoms = np.array([(0.5, 0.5), (0.5, 2.5), (2.2, 2.5)])  # the last is far below any ink
    labels = pointer_labels("COC", atoms, cells, TOKENIZER, np.random.default_rng(0))
    assert labels["aim"].tolist() == [0, 2, 2, 2]
    assert labels["element"].tolist() == [TOKENIZER.ids["C"], 0, TOKENIZER.ids["O"]]
    assert labels["taken_at"][2] == 2


def test_a_worker_loads_no_framework():
    modules = "bms_course.batches.from_records, bms_course.batches.online_data"
    code = f"import sys, {modules}; print({{'keras', 'tensorflow', 'jax'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
