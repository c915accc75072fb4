import io
from itertools import product
from random import Random

import pandas as pd
import pytest
from rdkit import Chem

from bms_course.files import InputError
from bms_course.molecules import invent
from bms_course.tables import Label, read_labels

ETHANOL, SALT = "InChI=1S/C2H6O/c1-2-3/h3H,2H2,1H3", "InChI=1S/ClH.Na/h1H;/q;+1/p-1"

CLEAN = f'image_id,InChI\n000123,"{ETHANOL}"\n12e45678,"{SALT}"\n'

SAVED = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "windows lines": CLEAN.replace("\n", "\r\n"),
    "old mac lines": CLEAN.replace("\n", "\r"),
    "title": "My labels, 2027\n\n" + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n,\n\n"),
    "letter case": CLEAN.replace("image_id,InChI", "Image ID,INCHI"),
    "no quotes": CLEAN.replace('"', ""),
    "spaces": CLEAN.replace(',"', ' , "').replace('"\n', '" \n'),
    "extensions": CLEAN.replace(',"', '.PNG,"'),
    "empty column": CLEAN.replace("\n", ",\n"),
    "semicolons": f"image_id;InChI\n000123;{ETHANOL}\n12e45678;{SALT}\n",
    "no quotes, id last": f"InChI,image_id\n{ETHANOL},000123\n{SALT},12e45678\n",
    "tabs": f"InChI\tnote\timage_id\n{ETHANOL}\tx\t000123\n{SALT}\t\t12e45678\n",
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "t.csv").write_bytes(text.encode())
    found = {image_id: label.inchi for image_id, label in read_labels(tmp_path / "t.csv").items()}
    assert found == {"000123": ETHANOL, "12e45678": SALT}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "it is empty"),
        (b"id,smiles\na,C\n", "needs the columns image_id and InChI"),
        (b"image_id,InChI\n", "no rows"),
        (b"image_id,InChI,inchi\n", "two columns named InChI"),
        (f"{CLEAN}000123,{SALT}".encode(), "line 4: the id 000123 appears twice"),
        (f"{CLEAN}000123.png,{SALT}".encode(), "the id 000123 appears twice"),
        (f"{CLEAN},{SALT}".encode(), "line 4: has no image_id"),
        (f"{CLEAN}x,CCO".encode(), "not a standard InChI"),
        (f"{CLEAN}x,".encode(), "not a standard InChI"),
        (b"image_id,InChI,note\nx,InChI=1S/CH4O/c1-2/h2H,1H3", "double quotes"),
        (CLEAN[:-8].encode(), "quote is never closed"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_table_names_itself_and_the_cause(tmp_path, content, cause):
    (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(InputError, match=f"t.csv.*{cause}"):
        read_labels(tmp_path / "t.csv")


UNQUOTED = [
    "CC(C)(C)C",
    "CCO",
    "C[C@H](N)[C@@H](C)O",
    "OC(=O)c1ccccc1O",
    "NC(N)=N",
    "CS(=O)(=O)O",
    "C/C=C/C=C/C",
    "[Na+].[Cl-]",
    "[Na+].[Na+].[O-]S(=O)(=O)[O-]",
    "C[C@H](N)C(=O)O.Cl",
    "[13CH3][13CH2]O[2H]",
    "O.O.[Cu]",
]


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize("header, end", [("", ""), (",", ","), (",note", ","), (",note", ",12")])
def test_an_unquoted_inchi_is_whole(tmp_path, separator, header, end):
    rng = Random(0)
    molecules = [*UNQUOTED, *(invent(rng, salts=True) for _ in range(40))]
    inchis = [Chem.MolToInchi(Chem.MolFromSmiles(smiles)) for smiles in molecules]
    header, end = (text.replace(",", separator) for text in (f"image_id,InChI{header}", end))
    lines = [header, *(f"{i}{separator}{inchi}{end}" for i, inchi in enumerate(inchis))]
    (tmp_path / "t.csv").write_text("\n".join(lines))
    assert [label.inchi for label in read_labels(tmp_path / "t.csv").values()] == inchis


@pytest.mark.parametrize("separator, smiles", list(product(",;", UNQUOTED)))
def test_an_inchi_that_spills_into_a_missing_column_is_never_cut(tmp_path, separator, smiles):
    inchi = Chem.MolToInchi(Chem.MolFromSmiles(smiles))
    text = f"image_id{separator}InChI{separator}note\nx{separator}{inchi}"
    (tmp_path / "t.csv").write_text(text)
    try:
        assert read_labels(tmp_path / "t.csv")["x"].inchi == inchi
    except InputError as error:
        assert separator in inchi and "double quotes" in str(error)


@pytest.mark.parametrize("name", ["t.csv.gz", "t.CSV.BZ2", "t.tsv.xz", "t.csv.zip", "t.xlsx"])
def test_a_table_from_pandas_is_read_and_a_cut_one_is_named(tmp_path, name):
    table, path = pd.read_csv(io.StringIO(CLEAN), dtype=str), tmp_path / name
    if name.endswith("xlsx"):
        table.to_excel(path, index=False)
    else:
        table.to_csv(path, index=False, sep="\t" if "tsv" in name else ",")
    assert read_labels(path) == {"000123": Label(ETHANOL), "12e45678": Label(SALT)}
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match=f"{name}: cannot be read"):
        read_labels(path)


def test_a_workbook_with_two_tables_is_refused(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        for sheet in ("old", "new"):
            pd.read_csv(io.StringIO(CLEAN)).to_excel(book, sheet_name=sheet)
    with pytest.raises(InputError, match="sheets old, new"):
        read_labels(tmp_path / "t.xlsx")
