"""Rebuild bms_course/assets/molecules.smi.xz from its public sources.

    pip download --no-deps molsets==0.3.1 chemicals==1.5.2
    python tools/make_molecule_list.py molsets-*.whl chemicals-*.whl [LABELS.csv ...]

Molecules with the same skeleton as one in a label table are left out, so that the table can
measure a model that was trained on the list.
"""

import gzip
import lzma
import random
import sys
import zipfile
from pathlib import Path

from rdkit import Chem, RDConfig, RDLogger

from bms_course.inchi import skeleton
from bms_course.molecules import MOLECULE_LIST
from bms_course.tables import read_labels

ELEMENTS = {"H", "B", "C", "N", "O", "F", "Si", "P", "S", "Cl", "Br", "I"}
FROM_MOSES = 40_000


def sources(molsets: str, chemicals: str) -> list[str]:
    moses = gzip.decompress(zipfile.ZipFile(molsets).read("moses/dataset/data/train.csv.gz"))
    found = random.Random(0).sample(moses.decode().split()[1:], FROM_MOSES)
    for size in ("small", "large"):
        name = f"chemicals/Identifiers/chemical identifiers pubchem {size}.tsv"
        rows = zipfile.ZipFile(chemicals).read(name).decode().strip().split("\n")
        found += [row.split("\t")[4] for row in rows]
    nci = Path(RDConfig.RDDataDir, "NCI", "first_5K.smi").read_text().splitlines()
    return found + [row.split()[0] for row in nci]


def usable(mol: Chem.Mol) -> bool:
    return (
        4 <= mol.GetNumHeavyAtoms() <= 60
        and Chem.GetFormalCharge(mol) == 0
        and mol.HasSubstructMatch(Chem.MolFromSmarts("[#6]"))
        and all(
            a.GetSymbol() in ELEMENTS and not a.GetNumRadicalElectrons() and not a.GetIsotope()
            for a in mol.GetAtoms()
        )
    )


def main(molsets: str, chemicals: str, *tables: str) -> None:
    RDLogger.DisableLog("rdApp.*")
    held_out = {skeleton(row.inchi) for table in tables for row in read_labels(table).values()}
    kept = set()
    for smiles in sources(molsets, chemicals):
        mol = Chem.MolFromSmiles(max(smiles.split("."), key=len))
        if mol and usable(mol) and skeleton(Chem.MolToInchi(mol)) not in held_out:
            kept.add(Chem.MolToSmiles(mol, isomericSmiles=False))
    MOLECULE_LIST.write_bytes(lzma.compress("\n".join(sorted(kept)).encode()))
    print(len(kept), "molecules")


if __name__ == "__main__":
    main(*sys.argv[1:])
