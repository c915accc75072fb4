from pathlib import Path

import pytest

from bms_course.files import InputError
from bms_course.files.claims import claimed, remove_leftovers
from bms_course.files.output import hidden_path


def hidden(folder):
    return sorted(path.name for path in Path(folder).glob(".*"))


def test_two_commands_cannot_write_one_output(tmp_path):
    with claimed(tmp_path / "a.csv"), claimed(tmp_path / "b.csv"):  # noqa: SIM117
        with pytest.raises(InputError, match="another command"), claimed(tmp_path / "a.csv"):
            pass
    assert not hidden(tmp_path)


def test_a_dead_process_loses_its_drafts_even_of_files_that_it_never_finished(tmp_path):
    for name, process in (("checkpoint.npz", 11), ("other.csv", 111)):
        Path(f"{hidden_path(tmp_path / name, 'partial')}-{process}").mkdir()
    (lock := hidden_path(tmp_path, "lock")).touch()
    remove_leftovers(str(tmp_path), str(lock), "11")
    assert [name.rpartition("-")[2] for name in hidden(tmp_path)] == ["111"]
