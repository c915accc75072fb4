import numpy as np
import pytest

from bms_course.files import InputError, load_arrays, save_arrays


def test_a_file_from_a_later_release_is_refused(tmp_path):
    save_arrays(tmp_path / "m.npz", "model", 2, {}, {})
    with pytest.raises(InputError, match="version 2.*upgrade"):
        load_arrays(tmp_path / "m.npz", "model", 1)


def test_pickled_objects_are_not_loaded(tmp_path):
    save_arrays(tmp_path / "m.npz", "model", 1, {}, {"weights": np.array([{}], object)})
    with pytest.raises(InputError, match="m.npz: is damaged"):
        load_arrays(tmp_path / "m.npz", "model", 1)
