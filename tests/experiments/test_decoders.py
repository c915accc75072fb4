import numpy as np
import pytest

from bms_course.decoding import greedy
from bms_course.experiments import decoders
from bms_course.inchi import END, Tokenizer
from bms_course.smiles import SMILES_TOKENS

pytestmark = pytest.mark.slow


def test_the_grammar_stops_a_second_bond_to_fluorine():
    tokenizer = Tokenizer(SMILES_TOKENS)
    wishes = iter(tokenizer.encode("N#CFF")[1:])

    def step(tokens, parents):
        log_probs = np.full((1, len(tokenizer)), -9.0)
        log_probs[0, END], log_probs[0, next(wishes)] = -1, 0
        return log_probs

    written, _ = greedy(decoders._with_grammar(step, tokenizer.tokens, 1), 1, 9)
    assert tokenizer.decode(written[0]) == "N#CF"
