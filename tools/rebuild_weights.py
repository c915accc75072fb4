"""Rebuild the weights in bms_course/assets from nothing. Run it again to carry on after a stop.

    python tools/rebuild_weights.py WORK_FOLDER [LABELS.csv ...]

The molecules in the label tables are kept out of the reader's training pictures.
"""

import sys
from itertools import islice
from pathlib import Path

from bms_course.data import as_rows, read_records, write_records
from bms_course.demo import draw_demo_records
from bms_course.drawing import RECIPES, drawings
from bms_course.inchi import skeleton
from bms_course.jobs import preset, train
from bms_course.scale import SCALE_WEIGHTS, train_scale
from bms_course.settings import ASSETS
from bms_course.tables import read_labels
from bms_course.translator import load_model, save_model


def main(work: str, *tables: str) -> None:
    mixed, small = Path(work, "mixed-records"), Path(work, "small-records")
    held_out = {skeleton(row.inchi) for table in tables for row in read_labels(table).values()}
    if not mixed.exists():
        write_records(drawings(80_000, RECIPES["mixed"], 0, held_out), mixed, validation=0.01)
    if not small.exists():
        draw_demo_records(small, 6000)

    def first(count: int, records: Path) -> list:
        return list(islice(as_rows(read_records(records), records), count))

    train_scale(first(9000, mixed) + first(5000, small), SCALE_WEIGHTS)
    for name, records in (("small", small), ("reader", mixed)):
        train(records, Path(work, name), *preset(name))
        save_model(load_model(Path(work, name)), ASSETS / f"{name}.npz", "float16")


if __name__ == "__main__":
    main(*sys.argv[1:])
