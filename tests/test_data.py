import pytest

from bms_course.data import as_rows, read_records, write_records
from bms_course.files import InputError

pytestmark = pytest.mark.slow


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
