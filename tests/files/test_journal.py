from bms_course.files.journal import item_key, resume


def test_only_new_keys_and_a_torn_line_are_worked_on(tmp_path):
    journal = tmp_path / "journal"

    def worked_on(keys):
        done = []

        def work(numbers):
            done.extend(keys[i] for i in numbers)
            return [f"{key}\n]" for key in done]

        found = resume(journal, [key.encode() for key in keys], work)
        assert list(found) == [f"{key}\n]" for key in keys]
        return "".join(done)

    assert [worked_on("abc"), worked_on("abc")] == ["abc", ""]
    journal.write_bytes(journal.read_bytes()[:-2])
    assert [worked_on("abcd"), worked_on("xadcb")] == ["cd", "x"]


def test_a_key_follows_the_file_and_the_job(tmp_path):
    (path := tmp_path / "a.png").write_text("one")
    first = item_key(path, "model")
    assert first == item_key(path, "model") != item_key(path, "another model")
    path.write_text("other")
    assert item_key(path, "model") != first
