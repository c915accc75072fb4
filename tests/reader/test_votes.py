import numpy as np
import pytest

from bms_course.prediction import Result
from bms_course.reader.votes import Votes
from bms_course.smiles import to_inchi


def votes_for(*looks):
    votes, xy = Votes(None, 25), np.array([(0.0, 0), (22, 12), (44, 0)])
    for look in looks:
        votes.add_view(
            Result(to_inchi(text), text, share, text=text, xy=xy) for text, share in look
        )
    return votes.verdict()


def test_the_vote_marks_the_atom_that_readings_disagree_on():
    verdict = votes_for([("CCO", 0.6), ("CCN", 0.3)], [("CCO", 0.9)])
    assert (verdict.text, verdict.doubtful) == ("CCO", (2,))
    assert verdict.confidence == pytest.approx(1.5 / 1.86 * (1.5 / 2) ** 0.2)
    assert votes_for([("CCO", 0.9)]).doubtful == ()


def test_a_very_large_drawing_needs_a_sure_vote():
    text, xy = "C" * 80, np.column_stack([22.0 * np.arange(80), 12 * (np.arange(80) % 2)])
    for share, answered in ((0.95, True), (0.1, False)):
        votes = Votes(None, 25)
        votes.add_view([Result(to_inchi(text), text, share, text=text, xy=xy)])
        verdict = votes.verdict()
        assert (bool(verdict.inchi), "too large" in verdict.reason) == (answered, not answered)


def test_no_likely_reading_is_no_answer():
    for verdict in (votes_for([("CCO", 0.001)]), votes_for([])):
        assert not verdict.inchi and verdict.reason
