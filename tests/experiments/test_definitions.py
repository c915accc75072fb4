import pytest
from rdkit import Chem

from bms_course.experiments import canonical_smiles
from bms_course.files import InputError

pytestmark = pytest.mark.slow


def test_canonical_smiles_depends_on_the_molecule_alone():
    spellings = "C1=CC=CC(=C1C(O)=O)O", "OC1C=CC=CC=1C(=O)O"
    (text,) = {canonical_smiles(spelling) for spelling in spellings}
    assert text.isupper() and Chem.CanonSmiles(text) == Chem.CanonSmiles(spellings[0])
    with pytest.raises(InputError, match="no molecule"):
        canonical_smiles("C1C")
