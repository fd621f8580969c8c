from tuneit.music.chord_symbols import read_symbol
from tuneit_train.styles.progressions import count_progressions


def chart(text):
    return [read_symbol(name) for name in text.split()]


def test_progressions_count_in_any_key_once_a_chart_and_only_if_common():
    charts = [chart("Cmaj7 Dm7 G7 " * 4), chart("Fmaj7 Gm7 C7")] * 3 + [chart("Cmaj7 Ab7 G7")]
    tables = count_progressions(charts)
    assert tables["approaches"] == {"major 7 major": {"Dm7": 6}}
    assert tables["qualities"] == {"major 2 minor": {"Cmaj7": 6}, "minor 5 major": {"Cm7": 6}}
