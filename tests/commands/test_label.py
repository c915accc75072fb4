import numpy as np

from bms_course.tables import read_labels, write_table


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
