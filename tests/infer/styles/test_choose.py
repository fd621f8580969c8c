import json

import pytest

import tuneit
from making import ODE, band, band_file


def test_every_genre_lists_five_styles_or_more(cli):
    styles = [json.loads(line) for line in cli("styles", "--json").ok().out.splitlines()]
    names = {
        genre: {own["name"] for own in styles if own["genre"] == genre} for genre in {own["genre"] for own in styles}
    }
    assert len(names) == 8 and min(map(len, names.values())) >= 5
    assert {"swing", "ballad", "bossa", "waltz"} <= names["jazz"] and {
        "alberti",
        "chorale",
        "nocturne",
        "waltz",
    } <= names["classic"]
    table = cli("styles", "Jazz").ok().out
    assert "bossa" in table and "3/4" in table and "alberti" not in table
    cli("styles", "polka").fails(2, "polka")


@pytest.mark.parametrize(("bpm", "bar", "style"), [(70, 4, "ballad"), (145, 4, "swing"), (140, 3, "waltz")])
def test_the_default_style_suits_the_tempo_and_the_metre(bpm, bar, style):
    assert tuneit.rewrite(band_file(band(bar=bar), (bar, 4), bpm), "jazz").style == style


def test_a_style_is_picked_by_name_and_named_in_the_summary(cli, song):
    assert "bossa" in cli("transfer", song, "--to", "jazz", "--style", "Bossa").ok().out
    cli("transfer", song, "--to", "pop", "--style", "bossa").fails(2, "bossa", "ballad")


def test_seeds_go_through_the_styles_that_suit():
    styles = {tuneit.rewrite(ODE, "jazz", seed=seed).style for seed in range(3)}
    assert len(styles) == 3 and "waltz" not in styles
