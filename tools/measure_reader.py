"""Score the shipped reader on labelled pictures, as docs/measurements.md reports it.

    python tools/measure_reader.py FOLDER... [--turn]

Each folder has `images/` and `labels.csv`. `--turn` turns the pictures a quarter, alternately left
and right. The speed leaves out start-up, and includes compiling each shape that is new.
"""

import sys
import time
from pathlib import Path

import numpy as np

import bms_course
from bms_course.inchi import score
from bms_course.pictures import find_pictures, load_picture
from bms_course.tables import read_labels


def main(*args: str) -> None:
    bms_course.read([])
    for folder in (Path(arg) for arg in args if arg != "--turn"):
        files, labels = find_pictures([folder / "images"]), read_labels(folder / "labels.csv")
        start = time.perf_counter()
        inks = [load_picture(files[image_id]) for image_id in labels]
        if "--turn" in args:
            inks = [np.rot90(ink, 1 if i % 2 else -1) for i, ink in enumerate(inks)]
        results, truth = bms_course.read(inks), [label.inchi for label in labels.values()]
        right = np.array([result.inchi == inchi for result, inchi in zip(results, truth)])
        surest = np.argsort([-result.confidence for result in results])[: len(right) * 4 // 5]
        figures = {
            **score([result.inchi for result in results], truth),
            "exact among the surest 80%": right[surest].mean(),
            "empty": np.mean([not result.inchi for result in results]),
            "pictures a second": len(inks) / (time.perf_counter() - start),
        }
        print(folder.name, *(f"{k} {v:.3f}" for k, v in figures.items()), sep=" | ", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
