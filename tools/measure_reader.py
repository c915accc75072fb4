"""Score the reader on labelled pictures, as docs/measurements.md and lesson 15 report it.

Each set gets a line of figures, and a table NAME.csv with a row of marks for each picture. The
table holds no id, InChI or picture. The speed leaves out loading the model.
"""

import argparse
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from bms_course.course import quiet_start
from bms_course.errors import OUTCOMES, Answer, outcomes, surest
from bms_course.files import InputError, some, whole_file
from bms_course.pictures import Picture, find_pictures, load_picture, zoomed
from bms_course.tables import read_labels

DRAWN_SEED = 15  # the sample pictures have the seed 0


def parse(args: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folders", nargs="*", type=Path, metavar="FOLDER", help="holds images/ and labels.csv")
    add("--turn", action="store_true", help="turn a quarter, left and right by turns: NAME-turned")
    add("--double", action="store_true", help="enlarge to twice the size: NAME-doubled")
    add("--drawn", type=int, default=0, metavar="N", help="add a set of N fresh pictures: drawn")
    add("--model", type=Path, metavar="RUN", help="a run folder; default: the shipped reader")
    add("--answers", type=Path, metavar="TABLE", help="mark this output of `predict --details`")
    add("-o", "--output", type=Path, default=OUTCOMES, metavar="DIR", help="default: the lesson's")
    options = parser.parse_intermixed_args(args)
    if options.drawn < 0 or not (options.folders or options.drawn):
        parser.error("give a FOLDER, or --drawn with a positive number")
    if options.answers and (options.turn or options.double or options.drawn or options.model):
        parser.error("--answers reads no picture, so it goes only with folders and -o")
    if options.model and options.output == OUTCOMES:
        parser.error("--model needs -o, or it would replace the shipped reader's tables")
    names = [folder.resolve().name for folder in options.folders] + ["drawn"] * bool(options.drawn)
    if len(set(names)) < len(names):
        parser.error("two sets have the same name, so one table would replace the other")
    if options.output.exists() and not options.output.is_dir():
        parser.error(f"{options.output}: is not a folder")
    return options


def read_answers(path: Path) -> dict[str, Answer]:
    """The rows of a table from `bms-course predict --details`, by image id."""
    rows = read_labels(path, answers=True)
    try:
        confidence = pd.read_csv(path, usecols=["confidence"], dtype=float).confidence
    except ValueError as error:
        raise InputError(f"{path}: needs the confidence column of `predict --details`") from error
    if len(confidence) != len(rows) or not confidence.between(0, 1).all():
        raise InputError(f"{path}: needs a confidence from 0 to 1 in every row")
    return {name: Answer(row.inchi, sure) for (name, row), sure in zip(rows.items(), confidence)}


def labelled(folder: Path, found: Mapping, source: Path) -> tuple[list, list[str]]:
    """What `found` holds for each of the folder's labels, and the labels' InChIs."""
    labels = read_labels(folder / "labels.csv")
    if missing := [name for name in labels if name not in found]:
        raise InputError(f"{source}: has nothing for {some(missing)} of {folder / 'labels.csv'}")
    return [found[name] for name in labels], [label.inchi for label in labels.values()]


def turned(pictures: Iterable[Picture]) -> Iterable[Picture]:
    return (np.rot90(load_picture(p), 1 if i % 2 else -1) for i, p in enumerate(pictures))


def report(name: str, table: pd.DataFrame, folder: Path, seconds: float | None = None) -> None:
    figures = {
        "levenshtein": table.levenshtein.mean(),
        "exact": table.exact.mean(),
        "exact among the surest 80%": surest(table).exact.mean(),
        "empty": (table.kind == "refused").mean(),
    }
    if seconds:
        figures["pictures a second"] = len(table) / seconds
    print(name, *(f"{k} {v:.3f}" for k, v in figures.items()), sep=" | ", flush=True)
    with whole_file(folder / f"{name}.csv") as draft:
        table.round({"similarity": 3, "confidence": 6}).to_csv(
            draft, index=False, lineterminator="\n"
        )


def measure(options: argparse.Namespace) -> None:
    answers = read_answers(options.answers) if options.answers else None
    sets = {}  # all found before any is read, so that a bad folder costs no time
    for folder in options.folders:
        source = options.answers or folder / "images"
        sets[folder.resolve().name] = labelled(folder, answers or find_pictures([source]), source)
    if answers:
        for name, (results, truths) in sets.items():
            report(name, outcomes(results, truths), options.output)
        return

    quiet_start()
    from bms_course.drawing import RECIPES, drawings
    from bms_course.reader import predictor_for

    predictor = predictor_for(options.model)
    if options.drawn:
        _, pngs, labels = zip(*drawings(options.drawn, RECIPES["competition"], DRAWN_SEED))
        sets["drawn"] = list(pngs), [label.inchi for label in labels]
    for name, (pictures, truths) in sets.items():
        start = time.perf_counter()
        pictures = (zoomed(load_picture(p), 2) for p in pictures) if options.double else pictures
        results = list(predictor(turned(pictures) if options.turn else pictures))
        seconds = time.perf_counter() - start
        name += "-doubled" * options.double + "-turned" * options.turn
        report(name, outcomes(results, truths), options.output, seconds)


def main(*args: str) -> None:
    options = parse(args)
    try:
        measure(options)
    except (InputError, OSError) as error:
        sys.exit(str(error))
    print(f"The tables are in {options.output}.", file=sys.stderr)


if __name__ == "__main__":
    main(*sys.argv[1:])
