import csv
import io
import os

import numpy as np

from bms_course.pictures import to_png
from bms_course.tables import read_labels, write_table


def test_predict_uses_the_shipped_reader_and_prints_its_table(cli, folder, rows):
    outcome = cli("predict", folder / "images", "--details")
    table = list(csv.DictReader(io.StringIO(outcome.out)))
    assert list(table[0]) == ["image_id", "InChI", "SMILES", "confidence", "reason"]
    assert np.mean([row["InChI"] == label.inchi for row, (*_, label) in zip(table, rows)]) >= 0.7


def test_a_filled_submission_has_every_row_of_the_sample_in_its_order(cli, folder, rows):
    water, sample = "InChI=1S/H2O/h1H2", folder / "sample_submission.csv"
    ids = ["absent", *(row[0] for row in reversed(rows)), "broken"]
    (folder / "images" / "broken.png").write_bytes(b"nothing")
    predict = "predict", folder / "images", "--fill", sample, "-o", folder / "out.csv"
    write_table(sample, ("image_id", "InChI"), [(i, water) for i in ids[:-1]])
    cli(*predict).assert_refused("no row for the pictures broken")
    write_table(sample, ("image_id", "InChI"), [(i, water) for i in ids])
    assert cli(*predict).status == 1
    found = read_labels(folder / "out.csv")
    assert list(found) == ids
    assert [i for i in ids if found[i].inchi == water] == ["absent", "broken"]


def test_predict_writes_a_report_for_any_file_name(cli, tmp_path, molecule):
    (tmp_path / os.fsdecode(b"caf\xe9.png")).write_bytes(to_png(molecule.ink))
    outcome = cli("predict", tmp_path, "-o", tmp_path / "a.csv", "--report", tmp_path / "a.html")
    assert outcome.status == 0
    assert f'caf\\xe9,"{molecule.inchi}"' in (tmp_path / "a.csv").read_text()
    assert molecule.inchi in (tmp_path / "a.html").read_text(encoding="utf-8")
    assert cli("predict", tmp_path, "--report", tmp_path / "a.csv").status == 2
