import numpy as np
import pytest

from bms_course.tables import COLUMNS, read_labels, write_table


def test_label_keeps_only_readings_that_match_and_puts_atoms_in_their_places(cli, folder, rows):
    table = [(i, label.inchi) for i, _, label in rows[1:]] + [(rows[0][0], "InChI=1S/CH4/h1H4")]
    write_table(folder / "labels.csv", ("image_id", "InChI"), table)
    label = "label", folder / "images", folder / "labels.csv", "-o"
    cli(*label, folder / "labels.csv").assert_refused("will not be replaced")
    assert cli(*label, folder / "full.csv").status == 0
    found = read_labels(folder / "full.csv")
    assert rows[0][0] not in found and len(found) > 7
    gaps = [
        np.abs(np.array(found[i].atoms.split(), float) - np.array(true.atoms.split(), float)).mean()
        for i, _, true in rows
        if i in found and found[i].smiles == true.smiles
    ]
    assert len(gaps) > 4 and np.median(gaps) < 3


@pytest.fixture
def label(cli, picture, molecule, tmp_path):
    """Run `label` on one picture, with a table that has these ids."""

    def run(*ids, output="full.csv"):
        write_table(tmp_path / "labels.csv", COLUMNS[:2], [(i, molecule.inchi) for i in ids])
        return cli("label", picture.parent, tmp_path / "labels.csv", "-o", tmp_path / output)

    return run


def test_ids_with_no_picture_and_pictures_with_no_id_are_named(label, picture):
    picture.with_name("extra.png").write_bytes(picture.read_bytes())
    unused, unlabelled, wrote = label("acid", "typo").err.splitlines()
    assert "no picture" in unused and unused.endswith("for typo")
    assert unlabelled.endswith("no label for the pictures extra") and "1 of 1" in wrote
    label("typo").assert_refused("labels.csv", "none of its ids (typo)")


def test_a_picture_that_cannot_be_opened_is_named_and_makes_the_status_1(label, picture):
    picture.with_name("broken.png").write_text("nothing")
    outcome = label("acid", "broken")
    assert outcome.status == 1 and "broken.png: is empty" in outcome.err


def test_only_its_own_table_is_replaced(label, tmp_path, read_only):
    assert [label("acid", output="full.tsv.gz").status for _ in range(2)] == [0, 0]
    (tmp_path / "mine.csv").write_text("image_id,InChI\n")
    label("acid", output="mine.csv").assert_refused("mine.csv", "not be replaced")
    label("acid", output="full.sdf").assert_refused("full.sdf", "cannot be written")
    read_only(tmp_path / "locked")
    label("acid", output="locked/full.csv").assert_refused("locked", "Permission denied")
