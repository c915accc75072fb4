import numpy as np
import pytest

from bms_course.files import InputError, load_arrays, save_arrays, whole_file, whole_folder


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing(tmp_path):
    (tmp_path / "a.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt), whole_file(tmp_path / "a.csv") as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.csv", "old")]


def test_a_failed_folder_does_not_appear(tmp_path):
    with pytest.raises(OSError), whole_folder(tmp_path / "out") as draft:
        (draft / "shard").touch()
        raise OSError
    assert not list(tmp_path.iterdir())


def test_a_folder_with_files_in_it_is_never_replaced(tmp_path):
    (tmp_path / "mine.txt").touch()
    with pytest.raises(InputError, match="not empty"), whole_folder(tmp_path):
        pass


def test_a_file_from_a_later_release_is_refused(tmp_path):
    save_arrays(tmp_path / "m.npz", "model", 2, {}, {})
    with pytest.raises(InputError, match="version 2.*upgrade"):
        load_arrays(tmp_path / "m.npz", "model", 1)


def test_pickled_objects_are_not_loaded(tmp_path):
    save_arrays(tmp_path / "m.npz", "model", 1, {}, {"weights": np.array([{}], object)})
    with pytest.raises(InputError, match="m.npz: is damaged"):
        load_arrays(tmp_path / "m.npz", "model", 1)
