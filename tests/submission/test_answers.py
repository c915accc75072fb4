import numpy as np
from rdkit import Chem

from bms_course.prediction import Result
from bms_course.prediction.results import result_of
from bms_course.settings import SAMPLES
from bms_course.submission import write_submission
from bms_course.tables import read_labels


def test_every_sample_keeps_its_inchi_in_an_sdf_file(tmp_path):
    labels = read_labels(SAMPLES / "train_labels.csv")
    results = [
        result_of(label.smiles, "smiles", 1, np.array(label.atoms.split(), float).reshape(-1, 2))
        for label in labels.values()
    ]
    write_submission(tmp_path / "a.sdf", labels, results)
    found = {
        m.GetProp("image_id"): Chem.MolToInchi(m) for m in Chem.SDMolSupplier(tmp_path / "a.sdf")
    }
    assert found == {image_id: label.inchi for image_id, label in labels.items()}


def test_an_answer_with_no_positions_is_laid_out_with_its_stereo():
    for smiles in ("C[C@H](N)C(=O)O", "C/C=C\\CO", "CC=CCO"):
        inchi = Chem.MolToInchi(Chem.MolFromSmiles(smiles))
        for result in (Result(inchi), Result(inchi, smiles)):
            assert Chem.MolToInchi(Chem.MolFromMolBlock(result.molblock)) == inchi
    assert Result(reason="is blank").molblock == Result("InChI=1S/nonsense").molblock == ""


def test_no_id_can_end_a_record_or_add_a_field(tmp_path):
    ids = ["$$$$", "M  END", "> <InChI>", "a\n$$$$\nb", "a\r\n\r\n> <x>", "$MDL", "é" * 200]
    write_submission(tmp_path / "a.sdf", ids, [Result("InChI=1S/CH4/h1H4", "C")] * len(ids))
    for image_id, mol in zip(ids, Chem.SDMolSupplier(tmp_path / "a.sdf"), strict=True):
        assert Chem.MolToInchi(mol) == mol.GetProp("InChI") and len(mol.GetPropNames()) == 5
        assert mol.GetProp("image_id").removeprefix("'").split() == image_id.split()
