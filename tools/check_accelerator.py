"""Train and predict in bfloat16 on this machine's GPU or TPU, and compare with its CPU.

    python tools/check_accelerator.py PICTURES [--steps N]

It fails if the loss does not fall, or if under 97% of the answers are those of the CPU in float32.
The speed is that of the whole `predict` command, so give it thousands of pictures.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from bms_course.pictures import find_pictures
from bms_course.tables import read_labels


def course(*args: object) -> None:
    command = sys.executable, "-c", "from bms_course.commands import main; main()", *map(str, args)
    if subprocess.call(command) not in (0, 1):
        sys.exit(f"bms-course {args[0]} failed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path)
    parser.add_argument("--steps", type=int, default=950)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        run, fast, slow = (Path(folder, name) for name in ("run", "fast.csv", "slow.csv"))
        for steps in (1, args.steps):  # so that the log starts with the first loss
            plan = "--preset", "demo", "--steps", steps, "--bfloat16"
            course("train", "--draw", "small", "-o", run, *plan)
        first, *_, last = pd.read_csv(run / "log.csv").loss
        print(f"the loss went from {first:.2f} to {last:.2f}")

        began = time.perf_counter()
        course("predict", args.pictures, "-o", fast, "--bfloat16")
        seconds, answers = time.perf_counter() - began, read_labels(fast, answers=True)
        print(f"{len(answers) / seconds:.1f} pictures a second, from files to CSV")
        some = list(find_pictures([args.pictures]).values())[:300]
        course("predict", *some, "-o", slow)
        same = [answers[i] == answer for i, answer in read_labels(slow, answers=True).items()]
    print(f"{sum(same)} of {len(same)} answers are the CPU's")
    sys.exit(0 if last < first and sum(same) >= 0.97 * len(same) else 1)


if __name__ == "__main__":
    main()
