"""Every exercise, tried with its stub, its solution, another right answer and wrong ones.

tests/answers/LESSON.py has RIGHT = {id: function} and WRONG = {id: [(function, part of its hint)]}.
"""

import re
import runpy
from functools import cache
from pathlib import Path
from unittest.mock import patch

import nbformat
import numpy as np
import pytest

from bms_course.exercises import Mistake, check, diagnose, same

pytestmark = pytest.mark.slow

NBS = Path(__file__).parents[1] / "nbs"
CALL = re.compile(r'^check\("([\w.]+)", (\w+)\)', re.M)
LESSONS = {path: nbformat.read(path, 4).cells for path in sorted(NBS.glob("[0-9]*.ipynb"))}
EXERCISES = {
    found[1]: (path, place)
    for path, cells in LESSONS.items()
    for place, cell in enumerate(cells)
    if cell.cell_type == "code"
    for found in CALL.finditer(cell.source)
}
each_exercise = pytest.mark.parametrize("exercise", EXERCISES)


@cache
def solved(name):
    """The verdicts that a notebook of solutions gets."""
    verdicts, scope = {}, {}

    def record(exercise, answer):
        verdicts[exercise] = check(exercise, answer)
        return verdicts[exercise]

    with patch("bms_course.exercises.check", record), patch("matplotlib.pyplot.show"):
        for cell in nbformat.read(NBS / "solutions" / name, 4).cells:
            if cell.cell_type == "code":
                exec(cell.source, scope)
    return verdicts


def answers(exercise, kind):
    path = Path(__file__).parent / "answers" / f"{exercise.partition('.')[0]}.py"
    return runpy.run_path(str(path))[kind][exercise]


@each_exercise
def test_has_a_time_and_a_folded_hint(exercise):
    path, place = EXERCISES[exercise]
    task = next(c.source for c in LESSONS[path][place::-1] if c.cell_type == "markdown")
    assert re.search(r"\(\d+ minutes\)", task)
    assert "<details><summary>Hint</summary>" in task


@each_exercise
def test_stub_is_not_attempted(exercise):
    path, place = EXERCISES[exercise]
    verdicts = []
    exec(LESSONS[path][place].source, {"check": lambda *args: verdicts.append(check(*args))})
    assert [verdict.status for verdict in verdicts] == ["not attempted"]


@each_exercise
def test_solution_passes(exercise):
    assert solved(EXERCISES[exercise][0].name)[exercise]


@each_exercise
def test_another_right_answer_passes(exercise):
    assert check(exercise, answers(exercise, "RIGHT"))


@each_exercise
def test_wrong_answers_get_their_own_hints(exercise):
    wrong = answers(exercise, "WRONG")
    verdicts = [check(exercise, answer) for answer, _ in wrong]
    assert len({verdict.hint for verdict in verdicts}) == len(wrong) >= 2
    for verdict, (_, words) in zip(verdicts, wrong):
        assert verdict.status == "not yet right"
        assert words in verdict.hint
        assert not verdict.hint.startswith(("Your code raised", "What you returned"))


@each_exercise
def test_a_careless_answer_neither_passes_nor_stops_the_notebook(exercise):
    for result in (None, 0, True, "", [], np.zeros(3), object()):
        assert check(exercise, lambda *args, result=result, **kwargs: result).hint
    assert "ZeroDivisionError" in check(exercise, lambda *args, **kwargs: 1 / 0).hint
    assert "without calling it" in check(exercise, 3).hint


def test_an_unknown_id_is_an_error():
    with pytest.raises(ValueError, match="no exercise"):
        check("nothing.here", print)


def test_same_minds_shape_and_not_the_container():
    assert same((1, 2.00001), np.array([1, 2])) and same(np.array([1, 2]), [1, 2])
    assert not same(np.ones((2, 1)), np.ones(2))
    assert not same("ab", ["a", "b"])


def test_diagnose_prefers_a_named_mistake_then_the_shape():
    right, mistakes = np.ones(2), {"doubled": np.full(2, 2)}
    for got, hint in ((2 * right, "doubled"), (np.ones(3), "shape"), (3 * right, "other")):
        with pytest.raises(Mistake, match=hint):
            diagnose(got, right, mistakes, "other")
