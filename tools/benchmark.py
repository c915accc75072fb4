"""Time the commands as whole processes, beside their yardsticks, in one run on a quiet machine.

    python tools/benchmark.py FOLDER [PART ...] [--textbook COMMAND] [--peer COMMAND]

FOLDER holds images/ and labels.csv. Larger jobs repeat its pictures under new names. The parts
are base, reader, paths and scale. It needs Linux. docs/measurements.md describes the yardsticks.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import psutil

from bms_course.pictures import find_pictures
from bms_course.tables import COLUMNS, read_labels, write_table

COURSE = sys.executable, "-c", "from bms_course.commands import main; main()"
LOOP = """
import sys, time, bms_course
for _ in range(2):  # the first pass loads the model
    start = time.perf_counter()
    for path in sys.argv[1:]:
        bms_course.read(path)
print(f"{(time.perf_counter() - start) / len(sys.argv[1:]):.3f} s a picture")
"""


def memory(pid: int) -> int:
    """The kilobytes that a process and all those below it hold now."""
    with suppress(psutil.Error):  # one of them has just ended
        family = psutil.Process(pid), *psutil.Process(pid).children(recursive=True)
        return sum(process.memory_info().rss for process in family) // 1024
    return 0


def timed(name: str, *command: object) -> tuple[float, str]:
    """Run a command, print its time and peak memory, and return the time and its output."""
    start = time.perf_counter()
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        child = subprocess.Popen(list(map(str, command)), stdout=out, stderr=err)
        together = 0
        while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
            together = max(together, memory(child.pid))
            time.sleep(min(0.5, 0.005 + (time.perf_counter() - start) / 100))
        _, status, usage = ended
        seconds = time.perf_counter() - start
        out.seek(0), err.seek(0)
        text, messages = out.read().strip(), err.read()
    if os.waitstatus_to_exitcode(status) not in (0, 1) or "Traceback" in messages:
        sys.exit(f"{name} failed:\n{messages[-2000:]}")
    last, peak = text.rpartition("\n")[2][:70], max(usage.ru_maxrss, together) / 1024
    print(f"{name:32}{seconds:7.1f} s{peak:7.0f} MB   {last}", flush=True)
    return seconds, text


class Benchmark:
    def __init__(self, args: argparse.Namespace, work: Path) -> None:
        self.args, self.work = args, work
        self.source = args.folder / "images", args.folder / "labels.csv"
        pictures, labels = find_pictures(self.source[:1]), read_labels(self.source[1])
        self.rows = [(path.resolve(), labels[i].inchi) for i, path in pictures.items()]

    def table(self, count: int) -> Path:
        rows = ((f"{i:012}", inchi) for i, (_, inchi) in zip(range(count), cycle(self.rows)))
        write_table(path := self.work / f"{count}.csv", COLUMNS[:2], rows)
        return path

    def pictures(self, count: int) -> Path:
        if not (folder := self.work / str(count)).exists():
            folder.mkdir()
            for i, (path, _) in enumerate(islice(cycle(self.rows), count)):
                (folder / f"{i:012}{path.suffix}").symlink_to(path)
        return folder

    def prepare(self, count: int) -> Path:
        if not (records := self.work / f"records{count}").exists():
            given = self.pictures(count), self.table(count)
            timed(f"prepare {count}", *COURSE, "prepare", *given, "-o", records)
        return records

    def predict(self, count: int) -> float:
        command = "predict", self.pictures(count), "-o", self.work / f"answers{count}.csv"
        return count / timed(f"predict {count}", *COURSE, *command)[0]

    def base(self) -> None:
        ours = json.loads(timed("bench base", *COURSE, "bench", *self.source, "--json")[1])
        print(*(f"{name} {value:.1f}" for name, value in ours.items()), sep=", ")
        if self.args.textbook:
            theirs = json.loads(timed("textbook", *shlex.split(self.args.textbook))[1])
            print(
                *(f"{name}: {ours[name] / theirs[name]:.1f} times the textbook" for name in theirs)
            )

    def reader(self) -> None:
        rate = self.predict(self.args.pictures)
        print(f"predict: {rate:.1f} pictures a second")
        for peer in self.args.peer:
            pictures = self.pictures(min(500, self.args.pictures))
            _, text = timed("peer", *shlex.split(peer), pictures, self.work / "peer.csv")
            print(f"predict: {rate / float(text):.1f} times {peer}")

    def paths(self) -> None:
        timed("--help", *COURSE, "--help")
        self.predict(1)
        timed("read in a loop", sys.executable, "-c", LOOP, *(path for path, _ in self.rows[:12]))
        for count in (10, 1000):
            timed(f"draw {count}", *COURSE, "draw", count, "-o", self.work / f"drawn{count}")

    def scale(self) -> None:
        for count in (5000, 50_000):
            self.prepare(count)
        for count in (5000, 50_000, 1_600_000):
            timed(f"evaluate {count}", *COURSE, "evaluate", table := self.table(count), table)

    def large(self) -> None:
        self.predict(50_000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("part", nargs="*", help="default: all; `large` adds predict on 50,000")
    parser.add_argument("--pictures", type=int, default=5000, help="for the part `reader`")
    parser.add_argument("--textbook", metavar="COMMAND", help="prints JSON: train and decode")
    parser.add_argument(
        "--peer", metavar="COMMAND", action="append", default=[], help="prints pictures a second"
    )
    args, parts = parser.parse_intermixed_args(), ("base", "reader", "paths", "scale", "large")
    if unknown := set(args.part) - set(parts):
        parser.error(f"there is no part {unknown.pop()}")
    with tempfile.TemporaryDirectory() as work:
        benchmark = Benchmark(args, Path(work))
        for part in args.part or parts[:-1]:
            getattr(benchmark, part)()


if __name__ == "__main__":
    main()
