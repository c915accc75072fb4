import csv
import gzip
import json
import os
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from PIL import Image
from rdkit import Chem
from scipy.spatial.distance import cdist

from bms_course.config import MODEL_VERSION
from bms_course.drawing import draw
from bms_course.files import load_arrays, save_arrays
from bms_course.files.output import hidden_path
from bms_course.pictures import to_png
from bms_course.prediction import Result
from bms_course.reader import READER_WEIGHTS, Reader
from bms_course.tables import read_labels, write_table

WATER = "InChI=1S/H2O/h1H2"


def test_predict_uses_the_shipped_reader_and_prints_its_table(cli, folder, rows):
    outcome = cli("predict", folder / "images", "--details")
    table = outcome.table
    assert list(table[0]) == ["image_id", "InChI", "SMILES", "confidence", "reason"]
    assert np.mean([row["InChI"] == label.inchi for row, (*_, label) in zip(table, rows)]) >= 0.7


def test_a_filled_submission_has_every_row_of_the_sample_in_its_order(cli, folder, rows):
    sample = folder / "sample_submission.csv"
    ids = ["absent", *(row[0] for row in reversed(rows)), "broken"]
    (folder / "images" / "broken.png").write_bytes(b"nothing")
    predict = "predict", folder / "images", "--fill", sample, "-o", folder / "out.csv"
    write_table(sample, ("image_id", "InChI"), [(i, WATER) for i in ids[:-1]])
    cli(*predict).assert_refused("no row for the pictures broken")
    write_table(sample, ("image_id", "InChI"), [(i, WATER) for i in ids])
    assert cli(*predict).status == 1
    found = read_labels(folder / "out.csv")
    assert list(found) == ids
    assert [i for i in ids if found[i].inchi == WATER] == ["absent", "broken"]


def test_predict_writes_a_report_for_any_file_name(cli, tmp_path, molecule):
    (tmp_path / os.fsdecode(b"caf\xe9.png")).write_bytes(to_png(molecule.ink))
    outcome = cli("predict", tmp_path, "-o", tmp_path / "a.csv", "--report", tmp_path / "a.html")
    assert outcome.status == 0
    assert f'caf\\xe9,"{molecule.inchi}"' in (tmp_path / "a.csv").read_text()
    assert molecule.inchi in (tmp_path / "a.html").read_text(encoding="utf-8")
    assert cli("predict", tmp_path, "--report", tmp_path / "a.csv").status == 2


def test_the_same_command_runs_again_and_keeps_the_permissions(cli, picture, molecule):
    table, page = picture.with_name("out.csv"), picture.with_name("out.html")
    predict = "predict", picture.parent, "-o", table, "--report", page
    assert cli(*predict, "--details").status == 0
    for path in (table, page):
        path.chmod(0o640)
    again = cli(*predict)
    assert again.status == 0 and "not read" not in again.err
    assert table.read_text() == f'image_id,InChI\nacid,"{molecule.inchi}"\n'
    assert {path.stat().st_mode & 0o777 for path in (table, page)} == {0o640}


@pytest.mark.parametrize(
    "option, name, text",
    [
        ("-o", "labels.csv", "image_id,InChI,note\nacid,InChI=1S/CH4/h1H4,checked by hand\n"),
        ("-o", "labels.csv", "image_id,InChI\nacid,InChI=1S/CH4/h1H4,a note with no heading\n"),
        ("-o", "labels.tsv", "image_id,InChI\n"),
        ("-o", "notes", "my notes"),
        ("-o", "labels.csv.gz", "not compressed"),
        ("-o", "labels.xlsx", "not a workbook"),
        ("-o", "library.sdf", "ethanol\n  RDKit\n\nM  END\n$$$$\n"),
        ("--report", "index.html", "<title>My page</title>"),
    ],
)
def test_a_foreign_file_is_never_replaced(cli, picture, tmp_path, contents, option, name, text):
    (tmp_path / name).write_text(text)
    before = contents(tmp_path)
    cli("predict", picture, option, tmp_path / name).assert_refused(name, "not be replaced")
    assert contents(tmp_path) == before


def test_a_workbook_that_its_user_has_added_to_is_not_replaced(cli, picture, tmp_path):
    predict = "predict", picture, "-o", (path := tmp_path / "out.xlsx")
    assert cli(*predict).status == 0
    for sheet, cell in (("Sheet1", "C2"), ("notes", "A1")):
        book, before = openpyxl.load_workbook(path), path.read_bytes()
        (book[sheet] if sheet in book else book.create_sheet(sheet))[cell] = "mine"
        book.save(path)
        cli(*predict).assert_refused("out.xlsx", "not be replaced")
        path.write_bytes(before)


@pytest.mark.parametrize("alias", [None, os.symlink, os.link])
def test_an_input_is_never_replaced_under_any_name(cli, picture, tmp_path, contents, alias):
    (output := (sample := tmp_path / "sample.csv")).write_text(f"image_id,InChI\nacid,{WATER}\n")
    if alias:
        alias(sample, output := tmp_path / "out.csv")
    before = contents(tmp_path)
    cli("predict", picture, "--fill", sample, "-o", output).assert_refused(output, "inputs")
    cli("predict", picture, "-o", picture).assert_refused(picture)
    cli("predict", picture, "--report", picture).assert_refused(picture)
    assert contents(tmp_path) == before


@pytest.fixture
def chunks_read(monkeypatch):
    """Stands in for the reader, and lists its chunks. A picture named `stop` is one Ctrl-C."""
    chunks, stops = [], ["stop"]

    def read_chunk(_, pictures):
        names = [path.stem for path in pictures]
        if stops and stops[0] in names and stops.pop():
            raise KeyboardInterrupt
        chunks.append(names)
        return [Result(f"InChI=1S/{name}") for name in names]

    monkeypatch.setattr(Reader, "read_chunk", read_chunk)
    monkeypatch.setattr("bms_course.reader.parallel._MOST", 2)
    monkeypatch.setattr("bms_course.reader.parallel.usable_cores", lambda: 1)
    return chunks


@pytest.mark.parametrize("option, name", [("-o", "a.csv"), ("--report", "a.html")])
@pytest.mark.parametrize("locked", ["folder", "file", "new folder"])
def test_an_unwritable_output_is_named_before_the_work(
    cli, picture, tmp_path, read_only, chunks_read, option, name, locked
):
    path = tmp_path / "new" / name if locked == "new folder" else tmp_path / name
    if locked == "file":
        path.touch()
    read_only(path if locked == "file" else tmp_path)
    named = path.parent if locked == "new folder" else path
    cli("predict", picture, option, path).assert_refused(f"{named}: Permission denied")
    assert not chunks_read


@pytest.mark.parametrize(
    "name",
    ["a.json", "a.xls", "a.parquet", "a.xlsx.gz", "a.csv.zst", "a.tar.gz", "new/", "pictures"],
)
def test_a_name_that_cannot_be_written_is_refused_before_the_work(
    cli, picture, tmp_path, chunks_read, name
):
    cli("predict", picture, "-o", f"{tmp_path}/{name}").assert_refused(name)
    assert not chunks_read and os.listdir(tmp_path) == ["pictures"]


@pytest.mark.parametrize(
    "name", ["a.csv", "a.TSV", "a.csv.gz", "a.tsv.bz2", "a.csv.xz", "a.csv.zip", "a.xlsx", "a.XLSX"]
)
def test_a_table_has_the_format_that_its_name_says(cli, picture, molecule, tmp_path, name):
    for _ in range(2):
        assert cli("predict", picture, "--details", "-o", tmp_path / name).status == 0
    if "xlsx" in name.lower():
        table = pd.read_excel(tmp_path / name)
    else:
        table = pd.read_csv(tmp_path / name, sep="\t" if "tsv" in name.lower() else ",")
    assert table[["image_id", "InChI"]].values.tolist() == [["acid", molecule.inchi]]
    assert table.confidence[0] > 0.5


@pytest.mark.parametrize("name, opener", [("a.sdf", open), ("a.SDF.gz", gzip.open)])
def test_an_sdf_file_has_the_stereo_and_the_drawn_places(cli, tmp_path, name, opener):
    drawn = draw("C/C=C/C[C@H](N)C(=O)O", 40, noise=False, style="indigo", degrees=30)
    (tmp_path / "a.png").write_bytes(to_png(drawn.ink))
    (tmp_path / "b.png").write_bytes(b"nothing")
    for _ in range(2):
        assert cli("predict", tmp_path, "-o", tmp_path / name).status == 1
    with opener(tmp_path / name, "rb") as file:
        mol, empty = Chem.ForwardSDMolSupplier(file)
    assert Chem.MolToInchi(mol) == mol.GetProp("InChI") == drawn.inchi
    assert "/b" in drawn.inchi and "/t" in drawn.inchi
    assert mol.GetProp("_Name") == "a" and 0.5 < mol.GetDoubleProp("confidence") <= 1
    assert empty.GetNumAtoms() == 0 and "not a picture" in empty.GetProp("reason")
    places = mol.GetConformer().GetPositions()[:, :2] * (1, -1)
    found, true = ((xy - xy.mean(0)) / xy.std(0).sum() for xy in (places, drawn.xy))
    assert cdist(found, true).min(1).max() < 0.05


def test_every_page_and_every_member_of_a_zip_has_a_row(cli, picture, molecule, tmp_path):
    other = draw("CCOC(=O)c1ccccc1", 40, noise=False)
    first, second = (Image.fromarray(255 - each.ink) for each in (molecule, other))
    first.save(scan := picture.with_name("scan.tif"), save_all=True, append_images=[second])
    with zipfile.ZipFile(archive := tmp_path / "test.zip", "w") as file:
        file.write(picture, "test/a/acid.png")
        file.write(scan, "test/scan.tif")
        file.writestr("__MACOSX/test/a/._acid.png", "attributes")
    wanted = [("acid", molecule.inchi), ("scan-page1", molecule.inchi), ("scan-page2", other.inchi)]
    for source in (picture.parent, archive):
        outcome = cli("predict", source, "--report", tmp_path / "a.html")
        assert (outcome.status, outcome.err) == (0, "")
        assert [tuple(row.values()) for row in outcome.table] == wanted
        assert (tmp_path / "a.html").read_text().count("<image ") == 3
    archive.write_bytes(archive.read_bytes()[:-40])
    cli("predict", archive).assert_refused("test.zip", "damaged")


@pytest.mark.parametrize(
    "name, status",
    [("a.pdf", 1), ("a.SVG", 1), ("a.heic", 1), ("README", 0), ("a.txt", 0), ("more.zip", 0)],
)
def test_a_file_that_is_not_read_is_named(cli, picture, name, status):
    picture.with_name(name).write_text("something else")
    picture.with_name("bare").write_bytes(picture.read_bytes())
    outcome = cli("predict", picture.parent)
    assert (outcome.status, [row["image_id"] for row in outcome.table]) == (
        status,
        ["acid", "bare"],
    )
    assert outcome.err.startswith("not read") and outcome.err.endswith(f"{name}\n")


@pytest.mark.parametrize("output", ["out.csv", "out.xlsx"])
def test_evaluate_and_fill_take_every_id_that_predict_writes(
    cli, picture, molecule, tmp_path, output
):
    stems = [
        "scan",
        "scan.tif",
        "space ",
        " lead",
        "cafe\u0301",
        "=sum",
        "a,b",
        "line\nbreak",
        "007",
    ]
    for stem in stems:
        picture.with_name(f"{stem}.png").write_bytes(picture.read_bytes())
    assert cli("predict", picture.parent, "-o", (answers := tmp_path / output)).status == 0
    with open(tmp_path / "typed.csv", "w", encoding="utf-8", newline="") as file:
        typed = [(f"{stem}.png", molecule.inchi) for stem in ("acid", *stems)]
        csv.writer(file).writerows([("image_id", "InChI"), *typed])
    for labels in (answers, tmp_path / "typed.csv"):
        assert json.loads(cli("evaluate", answers, labels, "--json").out)["exact"] == 1
        filled = cli("predict", picture.parent, "--fill", labels)
        assert (filled.status, len(filled.table)) == (0, 1 + len(stems))


def test_standard_output_is_utf8_whatever_the_code_page(command, picture, molecule):
    picture = picture.rename(picture.with_name("分子é.png"))
    check = "import atexit, sys; atexit.register(lambda: print('keras' in sys.modules))"
    outcome = command("predict", picture, setup=check, env={"PYTHONIOENCODING": "cp1252"})
    assert outcome == (0, f'image_id,InChI\n分子é,"{molecule.inchi}"\nFalse\n', "")


@pytest.fixture
def stopped(cli, tmp_path, chunks_read):
    """The arguments of a `predict` that was stopped after the pictures b and c."""
    (pictures := tmp_path / "pictures").mkdir()
    for name in ("b", "c", "stop"):
        (pictures / f"{name}.png").touch()
    predict = "predict", pictures, "-o", tmp_path / "out.csv"
    assert cli(*predict).status == 130 and not (tmp_path / "out.csv").exists()
    assert chunks_read.pop() == ["b", "c"]
    return predict


def test_a_resumed_predict_reads_only_new_and_changed_pictures(cli, stopped, tmp_path, chunks_read):
    assert cli(*stopped, "--model", "mistyped").status == 2
    (tmp_path / "pictures" / "a.png").touch()
    (tmp_path / "pictures" / "c.png").write_text("changed")
    assert cli(*stopped).status == 0 and chunks_read == [["a", "c"], ["stop"]]
    lines = (tmp_path / "out.csv").read_text().splitlines()[1:]
    assert lines == [f"{name},InChI=1S/{name}" for name in ("a", "b", "c", "stop")]
    assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize("change, first", [(0, ["stop"]), (0.01, ["b", "c"])])
def test_rows_are_reused_only_for_the_same_weights(
    cli, stopped, tmp_path, chunks_read, change, first
):
    header, weights = load_arrays(READER_WEIGHTS, "model", MODEL_VERSION)
    weights["0000"] += change
    save_arrays(tmp_path / "model.npz", "model", MODEL_VERSION, header, weights)
    assert cli(*stopped, "--model", tmp_path / "model.npz").status == 0
    assert chunks_read[0] == first


def test_rows_are_not_reused_with_other_stages(cli, stopped, chunks_read):
    assert cli(*stopped, "--no-closeups").status == 0 and chunks_read[0] == ["b", "c"]


def test_a_journal_that_cannot_be_written_is_called_by_the_outputs_name(
    cli, picture, tmp_path, read_only
):
    read_only(hidden_path(output := tmp_path / "out.csv", "journal"))
    cli("predict", picture, "-o", output).assert_refused(f"{output}: Permission denied")
