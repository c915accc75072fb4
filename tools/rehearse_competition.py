"""Run the cells of docs/competition.md in a stand-in for Kaggle, on a small tree of pictures."""

import argparse
import re
import shutil
import sys
import tempfile
from pathlib import Path

from PIL import Image
from rehearse_hosted import RUNTIMES, Host, publish
from stamp_lessons import ROOT

from bms_course.pictures import find_pictures
from bms_course.settings import SAMPLES
from bms_course.tables import read_labels, write_table

HEADER = "image_id", "InChI"
WATER, METHANE = "InChI=1S/H2O/h1H2", "InChI=1S/CH4/h1H4"
BLANK, READ_EARLIER = "0ff00000000b", "100000000000"

# A failed `!command` does not stop a notebook. Status 1 only means that a picture was left out.
STRICT = """\
import csv
from pathlib import Path


def system(command):
    command = get_ipython().var_expand(command, depth=1)
    done = subprocess.run(["bash", "-c", command], capture_output=True, text=True)
    print(done.stdout, done.stderr)
    assert done.returncode in (0, 1) and "Traceback" not in done.stderr, (command, done.stderr)


def submission():
    tables = f"{DATA}/sample_submission.csv", "submission.csv"
    sample, rows = (list(csv.reader(Path(name).read_text().splitlines())) for name in tables)
    Path("submission.csv").unlink()
    assert rows[0] == sample[0] and [row[0] for row in rows] == [row[0] for row in sample], rows
    assert all(inchi for _, inchi in rows), rows  # after two steps, `base` writes nonsense
    return dict(rows[1:])


get_ipython().system = system
"""


def make_tree(data: Path, earlier: Path) -> dict[str, str]:
    """The competition in small, and an earlier session's output. Returns the test set's labels."""
    pictures, labels = find_pictures([SAMPLES]), read_labels(SAMPLES / "train_labels.csv")
    small = iter(sorted(pictures, key=lambda image_id: len(labels[image_id].inchi)))

    def place(split: str, image_id: str) -> Path:
        path = data.joinpath(split, *image_id[:3], f"{image_id}.png")
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def add(split: str, ids: list[str]) -> dict[str, str]:
        chosen = dict(zip(ids, small))
        for image_id, original in chosen.items():
            shutil.copy(pictures[original], place(split, image_id))
        return {image_id: labels[original].inchi for image_id, original in chosen.items()}

    train = add("train", [f"{start}{i}000000e1" for start in ("00", "a5") for i in range(8)])
    test = add("test", [f"0{i}0000000000" for i in range(1, 5)])
    add("test", [READ_EARLIER])
    Image.new("L", (300, 200), 255).save(place("test", BLANK))
    write_table(data / "train_labels.csv", HEADER, train.items())
    ids = sorted([*test, BLANK, READ_EARLIER], reverse=True)  # not the order of the folders
    write_table(data / "sample_submission.csv", HEADER, [(image_id, WATER) for image_id in ids])
    (earlier / "parts").mkdir(parents=True)
    write_table(earlier / "parts" / "1.csv", HEADER, [(READ_EARLIER, METHANE)])
    return test


def page_cells() -> list[str]:
    """The Python cells of the page, as they are written."""
    page = (ROOT / "docs" / "competition.md").read_text(encoding="utf-8")
    return re.findall(r"^```python\n(.*?)^```", page, re.M | re.S)


def cells(data: Path, earlier: Path, truth: dict[str, str]) -> list[str]:
    """The page's cells, with small settings after the first and a check after each submission."""
    first, *rest = page_cells()
    size = "--steps 2 --batch-size 8"
    small = (
        f"DATA, EARLIER, PARTS = {str(data)!r}, {str(earlier)!r}, '01'\n"
        f"BASE, TUNE = BASE + ' {size}', TUNE + ' {size}'"
    )
    found = [first, small, STRICT]
    for cell in rest:
        found.append(cell)
        if "submission.csv" in cell:
            found.append(f"answers = submission()\nassert answers[{BLANK!r}] == {WATER!r}")
    last = (
        f"assert answers[{READ_EARLIER!r}] == {METHANE!r}, 'a finished part was read again'\n"
        f"assert len(answers.items() & {truth!r}.items()) >= 2, answers"
    )
    return [*found, last]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the environments and results are kept")
    parser.add_argument("--runtime", choices=RUNTIMES, default="kaggle-tpu")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        clone, data, earlier = (Path(folder, name) for name in ("clone", "data", "earlier"))
        truth = make_tree(data, earlier)
        host = Host(args.runtime, args.folder, publish(clone))
        passed = [host.run_cells("competition", cells(data, earlier, truth)), host.unchanged()]
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
