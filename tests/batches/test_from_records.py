from contextlib import closing
from itertools import islice

import numpy as np
import pytest

from bms_course.batches import from_records, training_batches
from bms_course.batches.examples import ModelSpec
from bms_course.data import write_records
from bms_course.files import InputError
from bms_course.inchi import Tokenizer
from bms_course.smiles import SMILES_TOKENS
from bms_course.translator import PRESETS

pytestmark = pytest.mark.slow
DEMO = ModelSpec(PRESETS["demo"], Tokenizer(SMILES_TOKENS))


@pytest.fixture(autouse=True)
def small_pools(monkeypatch):
    monkeypatch.setattr(from_records, "batches_per_pool", lambda size: 3)


def test_batches_depend_on_neither_the_first_step_nor_the_workers(tmp_path, rows, monkeypatch):
    write_records(rows, records := tmp_path / "records", shards=5, validation=0)

    def batches(cores, start, count):
        monkeypatch.setattr(from_records, "usable_cores", lambda: cores)
        with closing(training_batches(records, DEMO, 4, seed=3, start=start)) as stream:
            return list(islice(stream, count))

    unbroken = batches(1, 0, 8)
    np.testing.assert_equal(batches(2, 4, 4), unbroken[4:])
    assert not np.array_equal(unbroken[4]["patches"], unbroken[7]["patches"])


def test_a_worker_names_a_bad_record(tmp_path, rows, monkeypatch):
    monkeypatch.setattr(from_records, "usable_cores", lambda: 2)
    write_records([("odd", b"no picture", rows[0][2])], tmp_path / "records", validation=0)
    with pytest.raises(InputError, match="record odd: .*not a picture"):
        next(training_batches(tmp_path / "records", DEMO, 4))
