"""Trace the ONNX graphs that the package ships: each preset's, and the close-ups'.

    python tools/export_graphs.py [PRESET ...] [-o FOLDER]

Run it after a change to a preset, to the tokens or to a layer's arithmetic. New weights do not need
it: the graphs name their weights and do not hold them.
"""

import argparse
import os
import shutil
from pathlib import Path

import train_closeups
import train_wedges

from bms_course.course import quiet_start
from bms_course.prediction.graphs import GRAPHS, architecture_key


def main(*arguments: str) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preset", nargs="*", help="default: all of them, in an emptied folder")
    parser.add_argument("-o", "--output", type=Path, default=GRAPHS, metavar="FOLDER")
    args = parser.parse_args(arguments or None)
    os.environ["KERAS_BACKEND"] = "tensorflow"
    quiet_start()
    import onnx
    import tensorflow as tf

    from bms_course.serving import to_onnx, trace_translator
    from bms_course.translator import PRESETS, Translator

    graphs = {}
    for name, tool in (("labels", train_closeups), ("wedges", train_wedges)):
        specs = {"cuts": tf.TensorSpec((network := tool.network()).input_shape)}
        graphs[name] = to_onnx(lambda m, given: {"scores": m(given["cuts"])}, network, specs)[0]
    for name in args.preset or PRESETS:
        model = Translator(PRESETS[name])
        key = architecture_key(model.config, len(model.get_config()["tokens"]))
        graphs |= {f"{key}/{part}": graph for part, graph in trace_translator(model).items()}
    if args.output == GRAPHS and not args.preset:
        shutil.rmtree(GRAPHS)
    for name, graph in graphs.items():
        (path := args.output / f"{name}.onnx").parent.mkdir(parents=True, exist_ok=True)
        onnx.save(graph, path)


if __name__ == "__main__":
    main()
