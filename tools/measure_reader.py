"""Score the reader on labelled pictures, as docs/measurements.md and lesson 15 report it.

Each set gets a line of figures, and a table NAME.csv with a row of marks for each picture. The
table holds no id, InChI or picture. The speed leaves out loading the model, but not
enlarging the pictures or placing them on pages.
"""

import argparse
import io
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw

from bms_course.course import quiet_start
from bms_course.errors import OUTCOMES, Answer, outcomes, surest
from bms_course.files import InputError, some, whole_file
from bms_course.pictures import Picture, find_pictures, load_picture
from bms_course.prediction import Result
from bms_course.tables import read_labels

DRAWN_SEED = 15  # the sample pictures have the seed 0
A4 = 2480, 3508  # at 300 dpi
MOST_SPECKS, LARGEST_SPECK = 300, 8  # on a page, and in pixels across
CHUNK = 300_000_000  # bytes of altered pictures that are held at once
FILTERS = [name.lower() for name in Image.Resampling.__members__]


def parse(args: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folders", nargs="*", type=Path, metavar="FOLDER", help="holds images/ and labels.csv")
    add("--turn", action="store_true", help="turn a quarter, left and right by turns: NAME-turned")
    add("--enlarge", type=float, metavar="FACTOR", help="enlarge by this: NAME-FACTORx-FILTER")
    add("--filter", choices=FILTERS, default="bicubic", help="for --enlarge; default: bicubic")
    add("--page", action="store_true", help="place on a scanned A4 page with specks: NAME-page")
    add("--jpeg", type=int, metavar="QUALITY", help="then compress, from 1 to 95: NAME-jpeg")
    add("--first", type=int, metavar="N", help="read only the first N of each folder")
    add("--drawn", type=int, default=0, metavar="N", help="add a set of N fresh pictures: drawn")
    add("--model", type=Path, metavar="RUN", help="a run folder; default: the shipped reader")
    add("--answers", type=Path, metavar="TABLE", help="mark this output of `predict --details`")
    add("-o", "--output", type=Path, default=OUTCOMES, metavar="DIR", help="default: the lesson's")
    options = parser.parse_intermixed_args(args)
    if options.drawn < 0 or not (options.folders or options.drawn):
        parser.error("give a FOLDER, or --drawn with a positive number")
    if options.enlarge is not None and not 1 <= options.enlarge <= 16:
        parser.error("--enlarge needs a factor from 1 to 16")
    if options.jpeg is not None and not 1 <= options.jpeg <= 95:
        parser.error("--jpeg needs a quality from 1 to 95")
    if options.first is not None and options.first < 1:
        parser.error("--first needs a positive number")
    if options.answers and (suffix(options) or options.drawn or options.model or options.first):
        parser.error("--answers reads no picture, so it goes only with folders and -o")
    if options.model and options.output == OUTCOMES:
        parser.error("--model needs -o, or it would replace the shipped reader's tables")
    if options.first and options.output == OUTCOMES:
        parser.error("--first needs -o, or it would replace the tables of the whole sets")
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


def suffix(options: argparse.Namespace) -> str:
    """What is done to the pictures, as the end of a set's name."""
    name = f"-{options.enlarge:g}x-{options.filter}" if options.enlarge else ""
    return name + "-turned" * options.turn + "-page" * options.page + "-jpeg" * bool(options.jpeg)


def on_scanned_page(image: Image.Image, rng: np.random.Generator) -> Image.Image:
    """Anywhere on A4, among 1 to 300 specks. Half of the pages are off-white and grainy."""
    size = np.maximum(A4, image.size)
    page = Image.new("L", size.tolist(), 255)
    page.paste(image, rng.integers(size - image.size + 1).tolist())
    for _ in range(round(MOST_SPECKS ** rng.random())):
        corner, across = rng.integers(size), rng.integers(LARGEST_SPECK)
        box = [*corner.tolist(), *(corner + across).tolist()]
        (ImageDraw.Draw(page).ellipse if across > 1 else ImageDraw.Draw(page).rectangle)(box, 0)
    if rng.random() < 0.5:
        return page
    tile = rng.normal(20, 4, (256, 256)).clip(0, 40).astype(np.uint8)
    grain = np.tile(tile, size[::-1] // 256 + 1)[: page.height, : page.width]
    return Image.fromarray(np.asarray(page.point(lambda value: value * 215 // 255)) + grain)


def altered(picture: Picture, number: int, options: argparse.Namespace) -> Picture:
    """A set's picture of this number, as the options ask for it."""
    image = Image.fromarray(255 - load_picture(picture))
    if options.enlarge:
        size = round(image.width * options.enlarge), round(image.height * options.enlarge)
        image = image.resize(size, Image.Resampling[options.filter.upper()])
    if options.turn:
        image = image.rotate(90 if number % 2 else -90, expand=True)
    if options.page:
        image = on_scanned_page(image, np.random.default_rng(number))
    if options.jpeg:
        image.save(buffer := io.BytesIO(), "JPEG", quality=options.jpeg)
        return buffer.getvalue()
    return np.asarray(image)


def read_altered(
    predictor: Callable[[list[Picture]], Iterator[Result]],
    pictures: Iterable[Picture],
    options: argparse.Namespace,
) -> Iterator[Result]:
    """A few at a time, since a whole set of large pictures would not fit in memory."""
    chunk: list[Picture] = []
    for number, picture in enumerate(pictures):
        chunk.append(altered(picture, number, options))
        if sum(p.nbytes if isinstance(p, np.ndarray) else sys.getsizeof(p) for p in chunk) > CHUNK:
            yield from predictor(chunk)
            chunk = []
    yield from predictor(chunk)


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
        pictures, truths = pictures[: options.first], truths[: options.first]
        change = suffix(options)
        found = read_altered(predictor, pictures, options) if change else predictor(pictures)
        results = list(found)
        seconds = time.perf_counter() - start
        report(name + change, outcomes(results, truths), options.output, seconds)


def main(*args: str) -> None:
    options = parse(args)
    try:
        measure(options)
    except (InputError, OSError) as error:
        sys.exit(str(error))
    print(f"The tables are in {options.output}.", file=sys.stderr)


if __name__ == "__main__":
    main(*sys.argv[1:])
