from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest

from bms_course.batches import collate, example, frame, training_batches
from bms_course.data import as_rows, read_records, write_records
from bms_course.files import InputError
from bms_course.inchi import Tokenizer
from bms_course.smiles import ATOMS, SMILES_TOKENS
from bms_course.tables import Label
from bms_course.translator import PRESETS

TINY = SimpleNamespace(config=PRESETS["tiny"], tokenizer=Tokenizer())
DEMO = SimpleNamespace(config=PRESETS["demo"], tokenizer=Tokenizer(SMILES_TOKENS))


@pytest.fixture
def records(tmp_path, rows):
    write_records(rows, tmp_path / "records", shards=5, validation=0)
    return tmp_path / "records"


def test_records_come_back_whole_and_in_order(records, rows):
    assert list(as_rows(read_records(records, batch_size=5), records)) == rows


def test_shuffling_loses_and_repeats_nothing(records, rows):
    shuffled = list(as_rows(read_records(records, shuffle_seed=1), records))
    assert shuffled != rows and sorted(shuffled) == sorted(rows)


def test_a_flipped_byte_names_its_shard(records):
    shard = records / "train-00003.tfrecord"
    data = bytearray(shard.read_bytes())
    data[100] ^= 1
    shard.write_bytes(data)
    with pytest.raises(InputError, match="train-00003.tfrecord: is damaged"):
        list(as_rows(read_records(records), records))


def test_batches_from_a_later_step_are_those_of_an_unbroken_run(records):
    unbroken = list(islice(training_batches(records, DEMO, 256, seed=3), 5))[4]
    resumed = next(training_batches(records, DEMO, 256, seed=3, start=4))
    np.testing.assert_equal(resumed, unbroken)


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
