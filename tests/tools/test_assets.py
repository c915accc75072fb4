"""The scripts that make the files in bms_course/assets, each writing to a temporary folder."""

import gzip
import lzma
import shutil
import sys
import zipfile
from unittest.mock import create_autospec, patch

import make_molecule_list
import numpy as np
import pytest

from bms_course.config import read_model
from bms_course.prediction import graphs
from bms_course.reader import predictor_for
from bms_course.settings import ASSETS
from bms_course.tables import write_table


def test_make_molecule_list_keeps_what_is_usable_and_not_held_out(tmp_path, monkeypatch):
    with zipfile.ZipFile(wheel := tmp_path / "both.whl", "w") as file:
        moses = b"SMILES\nC[C@H](O)CC.Cl\nCCCCO\nCC[Hg]CC"
        file.writestr("moses/dataset/data/train.csv.gz", gzip.compress(moses))
        for size, smiles in (("small", "CO"), ("large", "c1ccncc1")):
            name = f"chemicals/Identifiers/chemical identifiers pubchem {size}.tsv"
            file.writestr(name, f"1\t2\t3\t4\t{smiles}\n")
    (tmp_path / "NCI").mkdir()
    (tmp_path / "NCI" / "first_5K.smi").write_text("OCC(C)C 1\n")
    butanol = "InChI=1S/C4H10O/c1-2-3-4-5/h5H,2-4H2,1H3"
    write_table(tmp_path / "test.csv", ("image_id", "InChI"), [("a", butanol)])
    monkeypatch.setattr(make_molecule_list.RDConfig, "RDDataDir", tmp_path)
    monkeypatch.setattr(make_molecule_list.RDLogger, "DisableLog", lambda _: None)
    with patch.multiple(make_molecule_list, FROM_MOSES=3, MOLECULE_LIST=tmp_path / "list.xz"):
        make_molecule_list.main(wheel, wheel, tmp_path / "test.csv")
    kept = lzma.decompress((tmp_path / "list.xz").read_bytes()).decode().split()
    assert kept == ["CC(C)CO", "CCC(C)O", "c1ccncc1"]


@pytest.mark.slow
def test_export_graphs_writes_graphs_that_answer_as_the_shipped_do(
    trained, molecule, tmp_path, monkeypatch
):
    import export_graphs

    monkeypatch.setenv("KERAS_BACKEND", "tensorflow")  # `main` sets it
    export_graphs.main("tiny", "-o", str(tmp_path))
    written = [path.relative_to(tmp_path) for path in tmp_path.rglob("*.onnx")]
    assert len(written) == 4 and all((graphs.GRAPHS / path).is_file() for path in written)
    (shipped,) = predictor_for(trained.folder / "run")([molecule.ink])
    monkeypatch.setattr(graphs, "GRAPHS", tmp_path)
    (fresh,) = predictor_for(trained.folder / "run")([molecule.ink])
    assert fresh.text == shipped.text != ""


@pytest.mark.slow
def test_a_trial_of_rebuild_weights_writes_every_file_but_no_asset(tmp_path, monkeypatch, contents):
    """The translators and close-ups are not trained here, since that has its own tests."""
    import rebuild_weights

    def copy_weights(data, folder, config, plan, *_):
        assert plan.steps == 2
        folder.mkdir()
        shutil.copy(ASSETS / f"{folder.name}.npz", folder / "model.npz")

    before = contents(ASSETS)
    for name in ("train", "train_online"):
        stand_in = create_autospec(getattr(rebuild_weights, name), side_effect=copy_weights)
        monkeypatch.setattr(rebuild_weights, name, stand_in)
    for tool, name in ((rebuild_weights.labels, "closeups"), (rebuild_weights.wedges, "wedges")):
        monkeypatch.setattr(tool, f"train_{name}", lambda path, *_: path.touch())
    monkeypatch.setattr(sys, "argv", ["", str(tmp_path), "--trial"])
    rebuild_weights.main()
    assert {p.name for p in tmp_path.glob("*.npz")} == {p.name for p in ASSETS.glob("*.npz")}
    header, weights = read_model(tmp_path / "reader.npz")
    assert header["config"]["pointer"] and weights[0].dtype == np.float16
    assert contents(ASSETS) == before
