import tuneit
from making import ODE, backing, band, band_file, part, rows, transferred
from tuneit.music.general_midi import PITCH_BEND

OURS = ("Melody", "Accompaniment", "Bass")


def test_dynamics_follow_the_input(model):
    parts = {channel: [(*note, 40 if note[0] < 32 else 100) for note in notes] for channel, notes in band().items()}
    notes = backing(transferred(model, band_file(parts), "pop"))
    assert notes["velocity"][notes["start"] < 28].mean() < 0.7 * notes["velocity"][notes["start"] > 36].mean()


def test_a_kept_track_passes_through_once(model):
    parts = band()
    after = transferred(model, band_file(parts), "classic", keep=(2,))
    assert rows(after.notes[after.notes["channel"] == 1]) == sorted(parts[1])


def test_bends_follow_the_melody(model):
    after = transferred(model, band_file(band(), extra=[(4, b"\xe0\x00\x50"), (5, b"\xe0\x00\x40")]), "jazz")
    bends = after.controls[after.controls["kind"] == PITCH_BEND]
    assert rows(bends, "time", "data2", "channel") == [
        (time, value, part(after, "Melody")["channel"][0]) for time, value in ((4, 0x50), (5, 0x40))
    ]


def test_no_two_tracks_share_one_of_our_names(model):
    first = tuneit.rewrite(ODE, "jazz", model=model).to_bytes()
    for keep, names in (
        ("Melody", ["Accompaniment", "Bass", "Melody"]),
        ("bass", ["Melody", "Accompaniment", "Bass", "Bass (original)"]),
    ):
        again = tuneit.rewrite(first, "pop", model=model, keep=keep).to_mido()
        assert [track.name for track in again.tracks[1:] if track.name.startswith(OURS)] == names
