import numpy as np
import pytest

import tuneit
from lead_sheets import between, changes
from making import GREENSLEEVES, ODE, backing, band_file, meta, ode, part, rewritten, trio
from tuneit.analysis.harmony import chords_at
from tuneit.batch.sources import read_midi


def test_an_intro_comes_first_and_leads_in_on_the_dominant(cli, tmp_path):
    words = [(start, meta(0x05, b"la")) for start, _, _ in ode()[0]]
    (tmp_path / "in.mid").write_bytes(trio(head=[(0, meta(0x03, b"Title")), *words]))
    cli("transfer", tmp_path / "in.mid", "--to", "pop", "--intro", 4, "-o", tmp_path / "out.mid").ok()
    after = read_midi(tmp_path / "out.mid")
    starts = [start + 16 for start, _, _ in ode()[0]]
    assert part(after, "Melody")["start"].tolist() == [time for time, _ in after.events_of("lyrics")] == starts
    assert all(len(between(part(after, name), bar, bar + 4)) for name in ("Bass", "Drums") for bar in range(0, 16, 4))
    assert [chord.root for chord in chords_at(changes(after), np.array([0, 12, 16]))] == [0, 7, 0]
    assert [time for time, _ in after.events_of("set_tempo", "track_name")] == [0, 0]
    assert "[Intro]  # bars 1-4" in cli("chart", tmp_path / "out.mid").ok().out


def test_a_pickup_falls_in_the_last_bar_of_the_intro():
    after = rewritten(GREENSLEEVES, "classic", intro=4)
    assert part(after, "Melody")["start"][:2].tolist() == [11.5, 12] and backing(after)["start"].min() < 0.1


def test_a_short_first_bar_is_filled_out():
    parts = {channel: [(a + 1, b + 1, pitch) for a, b, pitch in notes] for channel, notes in ode().items()}
    parts[0].insert(0, (0, 1, 74))
    after = rewritten(band_file(parts, (1, 4), extra=[(1, meta(0x58, bytes([4, 2, 24, 8])))]), "pop", intro=2)
    assert part(after, "Melody")["start"][:2].tolist() == [7, 8]
    assert [(time, own.numerator) for time, own in after.events_of("time_signature")] == [(0, 4)]


@pytest.mark.parametrize(("silent", "intro", "first"), [(0, None, 0), (4, None, 4), (8, None, 0), (8, 0, 8)])
def test_by_default_an_intro_only_fills_room_that_the_input_has(silent, intro, first):
    parts = {channel: [(a + silent, b + silent, pitch) for a, b, pitch in notes] for channel, notes in ode().items()}
    after = rewritten(band_file(parts), "pop", intro=intro)
    assert part(after, "Melody")["start"][0] == silent
    assert backing(after)["start"].min() == pytest.approx(first, abs=0.1)


@pytest.mark.parametrize("options", [{"intro": -1}, {"intro": 1.5}, {"intro": 99}, {"intro": 2, "strength": 0}])
def test_an_impossible_intro_is_refused(options):
    with pytest.raises(tuneit.UsageError, match="intro"):
        tuneit.rewrite(ODE, "pop", **options)
