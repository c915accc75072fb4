import pytest

from bms_course.files import InputError
from bms_course.tables import read_labels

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
        (f"{CLEAN}000123.png,{SALT}".encode(), "line 4: the id 000123 appears twice"),
        (f"{CLEAN},{SALT}".encode(), "line 4: has no image_id"),
        (f"{CLEAN}x,CCO".encode(), "not a standard InChI"),
        (f"{CLEAN}x,".encode(), "not a standard InChI"),
        (f"InChI,image_id\n{ETHANOL},x".encode(), "double quotes"),
        (b"image_id,InChI,note\nx,InChI=1S/CH4O/c1-2/h2H,1H3", "double quotes"),
        (CLEAN[:-8].encode(), "quote is never closed"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_table_names_itself_and_the_cause(tmp_path, content, cause):
    (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(InputError, match=f"t.csv.*{cause}"):
        read_labels(tmp_path / "t.csv")
