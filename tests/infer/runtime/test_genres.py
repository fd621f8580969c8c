import pytest

from tuneit.runtime.genres import match_genre


@pytest.mark.parametrize("stored", ["forr\u00f3", "forro\u0301"])
@pytest.mark.parametrize("typed", ["Forr\u00f3", " FORRO\u0301"])
def test_accents_match_however_they_are_stored(stored, typed):
    assert match_genre(typed, ["jazz", stored]) == stored
