import shlex

import pytest

import tuneit
from making import band, band_file
from tuneit.batch.sources import read_midi


@pytest.fixture
def song(tmp_path):
    """A quiet verse and a loud chorus, twice."""
    verse, chorus = band(1, bars=8), {c: [(a, b, p + 3) for a, b, p in notes] for c, notes in band(2, bars=8).items()}
    parts = {
        c: [
            (a + 32 * n, b + 32 * n, p, (60, 110)[n % 2])
            for n, own in enumerate((verse, chorus) * 2)
            for a, b, p in own[c]
        ]
        for c in range(3)
    }
    (tmp_path / "it's a song.mid").write_bytes(band_file(parts, bpm=120))
    return tmp_path / "it's a song.mid"


def test_the_chorus_plays_in_every_genre_and_one_key_switches_at_the_same_bar(cli, page, song):
    cli("audition", song).ok()
    page.goto(song.with_suffix(".audition.html").as_uri())
    assert page.inner_text("#passage") == "Bars 9 to 16"
    assert page.evaluate("songs.map(song => song.side)") == ["original", *tuneit.load_model().manifest.generators]
    page.keyboard.press("ArrowRight")
    for action, take in (
        (lambda: page.keyboard.press("2"), 2),
        (lambda: page.keyboard.press("ArrowDown"), 3),
        (lambda: page.click("#takes button >> text=classic"), 1),
    ):
        action()
        assert page.evaluate(f"player.playing && player.notes === songs[{take}].notes && position >= 1")
    cli("audition", song).fails(1, "--force")


def test_each_style_of_a_genre_is_what_its_command_writes(cli, page, song, tmp_path):
    page.goto(tuneit.audition(song, "Jazz", tmp_path / "page.html", bars="3-6", melody_track=1).as_uri())
    takes = page.evaluate("songs.slice(1).map(song => song.notes.pitch)")
    assert len({tuple(take) for take in takes}) == len(takes) >= 4
    for number in (0, len(takes) - 1):
        command = shlex.split(page.locator("#takes code").nth(number + 1).inner_text())
        cli(*command[1:], "--force").ok()
        notes = read_midi(song.with_suffix(".jazz.mid")).notes
        assert sorted(notes["pitch"][(notes["end"] > 8) & (notes["start"] < 24)]) == sorted(takes[number])


def test_a_wrong_wish_gets_one_line(cli, song):
    cli("audition", song, "--bars", "90-99").fails(2, "1-3")
    cli("audition", song, "--to", "polka").fails(2, "polka")
    cli("audition", song, "-o", song, "--force").fails(1, "input")
