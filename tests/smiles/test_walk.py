from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem

from bms_course.smiles import Walk, replace_tokens, to_molecule


@given(st.randoms(use_true_random=True))
def test_a_string_of_allowed_tokens_is_the_molecule_that_rdkit_reads(rng):
    walk, text = Walk(), ""
    plain = {"C", "N", "O", "=", "(", ")", "1", "2"}
    while not ("<end>" in walk.allowed() and len(text) > 8):
        if not (options := sorted(walk.allowed() & plain)) or len(text) > 60:
            return
        text += (token := rng.choice(options))
        walk.push(token)
    assert Chem.MolToSmiles(to_molecule(text)) == Chem.CanonSmiles(text)


def test_respelling_changes_only_the_atoms_and_bonds_that_it_names():
    text = "C1=CC(>O)CC:<1.Cl"
    assert replace_tokens(text, {}, {}) == text
    assert replace_tokens(text, {3: "N", 6: "Br"}, {0: "", 2: ":>", 5: ""}) == "C1CC(:>N)CC1.Br"
    assert replace_tokens("C1CC1", {}, {2: "="}) == "C1CC=1"
