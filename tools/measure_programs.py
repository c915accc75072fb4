"""Score the reader on pictures that RDKit and Indigo draw with their own defaults.

    python tools/measure_programs.py [--model RUN] [--seed N] [--keep FOLDER]

There are three sets: familiar molecules as people save them, drawings with R groups, and peptides
up to far past the reader's size. None is drawn by the code that draws the training pictures.
"""

import argparse
import io
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

from indigo import Indigo
from indigo.renderer import IndigoRenderer
from PIL import Image, ImageOps
from rdkit import Chem, rdBase
from rdkit.Chem.Draw import rdMolDraw2D

from bms_course.molecules import invent
from bms_course.reader import predictor_for

FAMILIAR = """CC(=O)Oc1ccccc1C(=O)O Cn1cnc2c1c(=O)n(C)c(=O)n2C CC(=O)Nc1ccc(O)cc1 c1ccccc1 CCO
CC(C)Cc1ccc(cc1)[C@H](C)C(=O)O CN1CCC[C@H]1c1cccnc1 CC(=O)O CC(C)=O Oc1ccccc1 Cc1ccccc1 c1ccncc1
C1CCCCC1 NCC(=O)O NCCc1ccc(O)c(O)c1 OC[C@H]1OC(O)[C@H](O)[C@@H](O)[C@@H]1O COc1cc(C=O)ccc1O
CC1(C)S[C@@H]2[C@H](NC(=O)Cc3ccccc3)C(=O)N2[C@H]1C(=O)O CN1C(=O)CN=C(c2ccccc2)c2cc(Cl)ccc21
CNCCC(Oc1ccc(cc1)C(F)(F)F)c1ccccc1 Cc1ccc(NC(=O)c2ccc(CN3CCN(C)CC3)cc2)cc1Nc1nccc(n1)-c1cccnc1
C[C@]12CC[C@H]3[C@@H](CCC4=CC(=O)CC[C@]34C)[C@@H]1CC[C@@H]2O [Na+].[O-]C(=O)c1ccccc1 CS(C)=O
C[N+](C)(C)CCO.[Cl-] O=[N+]([O-])c1ccccc1 CC(=O)[O-].[K+] [13CH3]C(=O)Nc1ccccc1 CC#N CCCCCC
[2H]C([2H])([2H])Oc1ccccc1 CN(C)C(=N)NC(=N)N.Cl c1ccc2ccccc2c1 c1ccc2[nH]ccc2c1 ClC(Cl)Cl
""".split()  # noqa: SIM905
CANVASES = (300, 300), (400, 300), (500, 400), (600, 400)
Case = tuple[str, Image.Image, str]  # its kind, the picture, and the SMILES if it has one


def by_rdkit(smiles: str, size: tuple[int, int], kind: str = "") -> Image.Image:
    mol, canvas = Chem.MolFromSmiles(smiles), rdMolDraw2D.MolDraw2DCairo(*size)
    canvas.drawOptions().clearBackground = kind != "transparent"
    if kind == "dark":
        rdMolDraw2D.SetDarkMode(canvas.drawOptions())
    lit = range(min(6, mol.GetNumAtoms())) if kind == "highlighted" else ()
    rdMolDraw2D.PrepareAndDrawMolecule(canvas, mol, highlightAtoms=list(lit))
    canvas.FinishDrawing()
    return Image.open(io.BytesIO(canvas.GetDrawingText()))


def by_indigo(smiles: str, rng: Random) -> Image.Image:
    indigo = Indigo()
    renderer, mol = IndigoRenderer(indigo), indigo.loadMolecule(smiles)
    (mol.aromatize if rng.random() < 0.4 else mol.dearomatize)()
    mol.layout()
    indigo.setOption("render-output-format", "png")
    indigo.setOption("render-background-color", "1,1,1")
    indigo.setOption("render-stereo-style", "none")
    indigo.setOption("render-coloring", rng.random() < 0.5)
    indigo.setOption("render-bond-length", rng.choice((30.0, 50.0, 100.0)))
    return Image.open(io.BytesIO(bytes(renderer.renderToBuffer(mol))))


def as_jpeg(image: Image.Image) -> Image.Image:
    image.save(buffer := io.BytesIO(), "JPEG", quality=40)
    return Image.open(buffer)


CHANGES: dict[str, Callable[[Image.Image], Image.Image]] = {
    "enlarged": lambda image: ImageOps.scale(image, 6),
    "halved": lambda image: ImageOps.scale(image, 0.5),
    "jpeg": as_jpeg,
    "tinted": lambda image: ImageOps.colorize(image.convert("L"), "navy", "#f0e0b0"),
    "off-centre": lambda image: ImageOps.expand(image, (1200, 50, 30, 700), "white"),
    "turned": lambda image: image.rotate(90, expand=True),
}


def familiar(rng: Random) -> Iterator[Case]:
    for smiles in FAMILIAR:
        yield "rdkit", by_rdkit(smiles, rng.choice(CANVASES)), smiles
        yield "indigo", by_indigo(smiles, rng), smiles
        for kind in ("highlighted", "transparent", "dark"):
            yield kind, by_rdkit(smiles, rng.choice(CANVASES), kind), smiles
        yield "poster", by_rdkit(smiles, rng.choice(((1200, 900), (3000, 2200)))), smiles
        for kind, change in CHANGES.items():
            size = (500, 400) if kind == "halved" else rng.choice(CANVASES)
            yield kind, change(by_rdkit(smiles, size).convert("RGB")), smiles


def r_groups(rng: Random) -> Iterator[Case]:
    for kind in ("star", "R", "R1", "indigo") * 75:
        ends = ()
        while not ends:
            mol = Chem.MolFromSmiles(invent(rng, (8, 28), stereo=False))
            ends = mol.GetSubstructMatches(Chem.MolFromSmarts("[$([D1]-*)]"))
        for number, (end,) in enumerate(rng.sample(ends, min(len(ends), rng.choice((1, 1, 2)))), 1):
            atom = mol.GetAtomWithIdx(end)
            atom.SetAtomicNum(0)
            atom.SetNoImplicit(True)
            atom.SetAtomMapNum(number * (kind == "indigo"))
            if kind.startswith("R"):
                atom.SetProp("atomLabel", kind.replace("1", str(number)))
        if kind == "indigo":
            yield kind, by_indigo(Chem.MolToSmiles(mol), rng), ""
        else:
            yield kind, by_rdkit(Chem.MolToCXSmiles(mol), rng.choice(CANVASES)), ""


def peptides(rng: Random) -> Iterator[Case]:
    for residues in (10, 14, 20, 30, 45) * 8:
        mol = Chem.MolFromSequence("".join(rng.choices("AGLFSVKYEWT", k=residues)))
        smiles = Chem.MolToSmiles(mol, isomericSmiles=False)
        size = rng.choice(((3000, 1000), (1500, 600), (800, 400)))
        yield f"{residues} residues", by_rdkit(smiles, size), smiles


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, metavar="RUN", help="default: the shipped reader")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="save the failures there")
    args, _ = parser.parse_args(), rdBase.DisableLog("rdApp.*")
    predictor = predictor_for(args.model)
    for cases in (familiar, r_groups, peptides):
        kinds, images, truths = zip(*cases(Random(args.seed)))
        marks, wrong = Counter(exact=0, refused=0, wrong=0), Counter()
        for i, (kind, smiles, result) in enumerate(zip(kinds, truths, predictor(images))):
            truth = smiles and Chem.MolToInchi(Chem.MolFromSmiles(smiles))
            mark = "refused" if not result.inchi else "exact" if result.inchi == truth else "wrong"
            marks[mark] += 1
            wrong[kind] += mark == "wrong"
            if args.keep and result.inchi != truth:
                args.keep.mkdir(parents=True, exist_ok=True)
                images[i].save(args.keep / f"{cases.__name__}-{i}-{kind}-{mark}.png")
        print(cases.__name__, len(images), dict(marks), "wrong by kind:", dict(+wrong), flush=True)


if __name__ == "__main__":
    main()
