"""The tables of docs/arranging.md, from the figures of arrangement.py."""

from tuneit.cli.tables import markdown_table


def _beside_real(row):
    return f"{row['median']:.3f} ({row['real_10']:.3f}-{row['real_90']:.3f}), {row['inside']:.0%}" if row else ""


def harmony_table(figures):
    own = figures["harmony"]
    rows = [
        ["chords with a seventh", _beside_real(own["sevenths"])],
        ["moves from ii to V", _beside_real(own["two_fives"])],
        ["strong-beat notes that clash", f"{own['clashes']:.3f}"],
        ["the same at `--reharmonise 0`", f"{own['clashes_at_0']:.3f}"],
        ["the same in real jazz songs", f"{own['real_clashes']:.3f}"],
        ["beats that keep the input's root", f"{own['roots_kept']:.3f}"],
        ["first and last chords of sections that keep their function", f"{own['functions_kept']:.3f}"],
    ]
    return markdown_table([f"to jazz, {own['sevenths']['songs']} songs", "share"], rows)


def form_table(figures):
    names = ("loudness_spread", "density_spread", "fills")
    rows = [
        [genre, own[names[0]]["songs"], *(_beside_real(own.get(name)) for name in names)]
        for genre, own in figures["form"].items()
    ]
    return markdown_table(["to", "songs", "loudness spread", "density spread", "ends with a fill"], rows)


def balance_table(figures):
    rows = [
        [genre, own["songs"], f"{own['median_db']:+.1f}", f"{own['lowest_db']:+.1f}", f"{own['masked']:.1%}"]
        for genre, own in figures["balance"]["genres"].items()
    ]
    return markdown_table(["to", "songs", "median dB", "lowest dB", "notes masked"], rows)
