import pytest

from support import index_text
from termloop import TermloopError


def test_tagger_for_another_language_raises(tagger):
    with pytest.raises(TermloopError, match="is for 'en', not 'fr'"):
        index_text("une pompe", lang="fr", tagger=tagger)
