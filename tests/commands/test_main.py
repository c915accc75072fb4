import subprocess
import sys

import pytest


def test_help_loads_no_framework():
    code = (
        "import sys, bms_course.commands; print({'keras', 'tensorflow', 'jax'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.slow
def test_bad_input_gets_one_line_and_writes_nothing(cli, folder):
    images, labels, out = folder / "images", folder / "labels.csv", folder / "out"
    (folder / "wrong.csv").write_text("id,smiles\na,C\n")
    (folder / "twice.csv").write_text(labels.read_text() + labels.read_text().splitlines()[1])
    cli("prepare", folder / "gone", labels, "-o", out).assert_refused("gone", "no such")
    cli("prepare", images, folder / "wrong.csv", "-o", out).assert_refused("wrong.csv", "columns")
    cli("prepare", images, folder / "twice.csv", "-o", out).assert_refused("twice.csv", "twice")
    cli("predict", folder / "gone", "-o", out).assert_refused("gone", "no such")
    cli("predict", images, "--model", labels, "-o", out).assert_refused("labels.csv", "model")
    cli("predict", images, "-o", labels / "x.csv").assert_refused("labels.csv")
    cli("train", images, "-o", out).assert_refused("images", "records.json")
    cli("train", images, "-o", out, "--preset", "huge").assert_refused("huge", "tiny")
    cli("prepare", images, labels, "-o", folder / "records")
    train = "train", folder / "records", "--preset"
    cli(*train, "demo", "-o", out).assert_refused("only an InChI")
    cli(*train, "tiny", "-o", images).assert_refused("not a run folder")
    shard = folder / "records" / "train-00001.tfrecord"
    shard.write_bytes(shard.read_bytes()[:-5])
    cli(*train, "tiny", "-o", out).assert_refused(shard, "truncated")
    assert not out.exists()
