import numpy as np

from bms_course.drawing import RECIPES, drawings
from bms_course.inchi import skeleton
from bms_course.pictures import find_pictures
from bms_course.settings import SAMPLES
from bms_course.smiles import to_inchi
from bms_course.tables import read_labels


def test_drawings_repeat_and_leave_out_what_is_excluded():
    first = list(drawings(5, RECIPES["mixed"]))
    assert first == list(drawings(5, RECIPES["mixed"]))
    banned = {skeleton(label.inchi) for _, _, label in first}
    again = drawings(5, RECIPES["mixed"], exclude=banned)
    assert banned.isdisjoint(skeleton(label.inchi) for _, _, label in again)


def test_every_sample_has_a_label_that_agrees_with_itself():
    labels = read_labels(SAMPLES / "train_labels.csv")
    assert labels.keys() == find_pictures([SAMPLES]).keys()
    for label in labels.values():
        xy = np.array(label.atoms.split(), float).reshape(-1, 2)
        assert to_inchi(label.smiles, xy) == label.inchi
