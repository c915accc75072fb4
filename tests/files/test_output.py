import errno

import pytest

from bms_course.files import InputError, whole_file, whole_folder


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


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_permissions_and_its_link(tmp_path, mode):
    (real := tmp_path / "real.csv").write_text("old")
    real.chmod(mode)
    (link := tmp_path / "link.csv").symlink_to(real)
    with whole_file(link) as draft:
        draft.write_text("new")
    assert (real.read_text(), real.stat().st_mode & 0o777, link.is_symlink()) == ("new", mode, True)


def test_a_full_disk_names_the_file_and_not_its_draft(tmp_path):
    with pytest.raises(OSError) as error, whole_file(tmp_path / "a.csv") as draft:
        raise OSError(errno.ENOSPC, "No space left on device", str(draft))
    assert error.value.filename == str(tmp_path / "a.csv")
