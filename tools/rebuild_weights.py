"""Rebuild the weights in bms_course/assets from nothing. Run it again to carry on after a stop.

    python tools/rebuild_weights.py FOLDER [--exclude LABELS.csv ...] [--bfloat16]

The molecules in the label tables are kept out of the reader's training pictures.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import keras
import train_closeups as labels
import train_wedges as wedges

from bms_course.drawing import RECIPES, drawings
from bms_course.jobs import draw_demo_records, preset, train, train_online
from bms_course.scale.bond_length import train_scale
from bms_course.settings import ASSETS
from bms_course.tables import read_skeletons
from bms_course.translator import load_model, save_model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="for the checkpoints")
    parser.add_argument("--exclude", action="append", default=[], metavar="LABELS.csv")
    parser.add_argument("--bfloat16", action="store_true", help="for the reader, on a GPU or TPU")
    parser.add_argument("--trial", action="store_true", help="tiny runs, written to FOLDER only")
    args = parser.parse_args()
    work, steps, shrink = args.folder, 2 if args.trial else None, 500 if args.trial else 1
    assets = work if args.trial else ASSETS
    held_out = read_skeletons(args.exclude)

    varied = drawings(8000 // shrink, replace(RECIPES["varied"], shrunk=False), 5, held_out)
    train_scale([*varied, *drawings(1000 // shrink, RECIPES["small"], 5)], assets / "scale.npz")
    for name, fit, pictures, updates in (
        ("closeups.npz", labels.train_closeups, labels.PICTURES, labels.STEPS),
        ("wedges.npz", wedges.train_wedges, wedges.PICTURES, wedges.STEPS),
    ):
        fit(assets / name, pictures // shrink, updates // shrink, held_out)
    if not (work / "records").exists():
        draw_demo_records(work / "records", 6000 // shrink)
    train(work / "records", work / "small", *preset("small", steps=steps))
    keras.config.set_dtype_policy("mixed_bfloat16" if args.bfloat16 else "float32")
    train_online(RECIPES["varied"], work / "reader", *preset("reader", steps=steps), None, held_out)
    for name in ("small", "reader"):
        save_model(load_model(work / name), assets / f"{name}.npz", "float16")


if __name__ == "__main__":
    main()
