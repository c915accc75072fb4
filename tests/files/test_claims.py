from pathlib import Path

import pytest

from bms_course.files import InputError
from bms_course.files.claims import claimed


def hidden(folder):
    return sorted(path.name for path in Path(folder).glob(".*"))


def test_two_commands_cannot_write_one_output(tmp_path):
    with claimed(tmp_path / "a.csv"), claimed(tmp_path / "b.csv"):  # noqa: SIM117
        with pytest.raises(InputError, match="another command"), claimed(tmp_path / "a.csv"):
            pass
    assert not hidden(tmp_path)
