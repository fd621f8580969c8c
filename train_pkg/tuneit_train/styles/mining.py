"""Finds a genre's styles in its training songs: common, steady, and unlike each other."""

from dataclasses import dataclass, replace

import numpy as np

from tuneit.analysis.lead_sheet import TICKS
from tuneit.music.arrays import Features, Floats
from tuneit.music.general_midi import GUITARS
from tuneit.music.song import groups
from tuneit.styles.band_notes import ACCOMPANIMENT, BASS, DRUMS, Strikes, by_part
from tuneit.styles.bar_vectors import BarVectors, style_vectors, unit
from tuneit.styles.extract import extract_style
from tuneit.styles.style import ENDING, FILL, Style
from tuneit.styles.transcription import Transcription
from tuneit_train.data.dataset import Entry
from tuneit_train.styles.leads import usual_leads
from tuneit_train.styles.naming import Named, named_style
from tuneit_train.styles.relatives import FEWEST_RELATIVES, Relatives

MOST_CHORD_PARTS = 3
ENOUGH_BARS, ENOUGH_CANDIDATES = 18, 40
SAMENESS = 6.0  # what a style loses by being just like one that is already chosen


@dataclass(frozen=True)
class Candidate:
    style: Style  # named after its song
    relatives: float  # the geometric mean over its rhythm section's patterns
    steadiness: float
    profile: Features  # the rhythm section's mean bar vector
    traits: Floats
    oddness: float = 0.0  # the mean distance of its traits from the genre's usual ones, in standard deviations

    @property
    def worth(self) -> float:
        """The commonest patterns of all are the emptiest, which oddness weighs against."""
        grooves, has_fill = np.sum(self.style.bars["kind"] < FILL), FILL in self.style.bars["kind"]
        variety = min(grooves / ENOUGH_BARS, 1) + 0.5 * has_fill
        return float(np.log(self.relatives + 1) / 4 + 4 * self.steadiness + variety - 2 * self.oddness)


def find_candidates(songs: list[tuple[Entry, Transcription]], named: Named | None = None) -> list[Candidate]:
    """From the best. Only typical patterns count, unless none are named and the songs are too few to tell."""
    by_bar = [BarVectors.of(song) for _, song in songs]
    passages = {own["song"]: own["bars"] for own in (named or {}).values() if "bars" in own}
    borrows_drums = {own["song"] for own in (named or {}).values() if "drums" in own}
    families = [entry.group if entry.group >= 0 else number for number, (entry, _) in enumerate(songs)]
    relatives, leads = (
        Relatives([own.vectors for own in by_bar], families),
        usual_leads([song for _, song in songs]),
    )
    has_drums = np.mean([DRUMS in song.parts for _, song in songs]) > 0.25
    for fewest, needed in ((FEWEST_RELATIVES, {BASS, ACCOMPANIMENT, *[DRUMS] * bool(has_drums)}), (0, set())):
        found = []
        for (entry, song), own, group in zip(songs, by_bar, families, strict=True):
            wanted = needed - {DRUMS} if entry.name in borrows_drums else needed
            if wanted <= song.parts.keys():
                first, last = passages.get(entry.name, (1, np.inf))
                among = (
                    (relatives.count(own.vectors, group) >= fewest) & (own.numbers + 1 >= first) & (own.numbers < last)
                )
                style = extract_style(song, entry.name, among, MOST_CHORD_PARTS)
                if style and wanted <= style.parts.keys():
                    found.append(
                        _candidate(_tightened(replace(style, leads=leads, strict=not has_drums)), relatives, group)
                    )
        if found and (named or not fewest or len(found) >= min(ENOUGH_CANDIDATES, len(songs) // 2)):
            traits = np.array([candidate.traits for candidate in found])
            oddness = np.mean(np.abs(traits - np.median(traits, axis=0)) / (traits.std(axis=0) + 1e-6), axis=1)
            found = [replace(candidate, oddness=own) for candidate, own in zip(found, oddness.tolist(), strict=True)]
            return sorted(found, key=lambda candidate: -candidate.worth)
    return []


def _tightened(style: Style) -> Style:
    """Each part keeps its usual timing on each tick of the beat, and its strums, but not the slips of one take."""
    notes = style.notes[by_part(style.notes)]
    is_last, place = style.bars["kind"][notes["tick"] // style.bar_ticks] == ENDING, notes["tick"] % TICKS
    firsts = np.flatnonzero(Strikes.of(notes).rank == 0)
    onset = np.repeat(np.minimum.reduceat(notes["delay"], firsts), np.diff(firsts, append=len(notes)))
    usual = np.zeros((max(style.parts) + 1, TICKS))
    for key, rows in groups(notes["part"].astype(int) * TICKS + place).items():
        usual.flat[key] = np.median(onset[rows]) * (not style.strict)
    is_guitar = np.isin(notes["part"], [n for n, part in style.parts.items() if n > BASS and part.program in GUITARS])
    delay = (usual - usual[:, :1])[notes["part"], place] + (notes["delay"] - onset) * is_guitar
    notes["delay"] = np.where(is_last, notes["delay"], delay)
    # A bass that ran out of neck after a root jumped a seventh, which in another key it would not.
    leap = np.diff(notes["pitch"], append=0) * ((notes["part"] == BASS) & notes["opens"] & ~notes["closes"])
    notes["pitch"] += 12 * np.sign(leap) * np.isin(np.abs(leap), (10, 11))
    return replace(style, notes=notes[np.argsort(notes["tick"], kind="stable")])


def _candidate(style: Style, relatives: Relatives, group: int) -> Candidate:
    section = style_vectors(style)[: ACCOMPANIMENT + 1, style.bars["kind"] < FILL]
    plays, profile = section.any(axis=2), unit(section.sum(axis=1))
    common = np.exp(np.log(relatives.count(section, group)[plays] + 1).mean()) - 1
    steadiness = np.einsum("pbk,pk->pb", unit(section), profile)[plays].mean()
    return Candidate(style, float(common), float(steadiness), unit(profile.ravel()), _traits(style))


def _traits(style: Style) -> Floats:
    """How busy and how high its bass and its chords are, and how many pitch classes its bars have."""
    notes = style.notes[
        (style.bars["kind"][style.notes["tick"] // style.bar_ticks] < FILL) & (style.notes["part"] > DRUMS)
    ]
    bars, traits = np.sum(style.bars["kind"] < FILL), []
    for own in (notes[notes["part"] == BASS], notes[notes["part"] > BASS]):
        counts = np.array([len(own), len(np.unique(own["tick"]))]) / (bars * style.bar_beats)
        classes = len(np.unique(own["tick"] // style.bar_ticks * 12 + own["pitch"] % 12)) / bars
        traits += [*np.log(counts + 0.1), classes, own["pitch"].sum() / max(len(own), 1)]
    return np.array(traits)


def choose_styles(candidates: list[Candidate], count: int, named: Named) -> list[Style]:
    """`named` has the styles that someone has read and named. Without it, the best are numbered."""
    if named:
        by_song = {candidate.style.name: candidate.style for candidate in candidates}
        return [named_style(name, by_song, choice) for name, choice in named.items()]
    chosen: list[Candidate] = []
    worth = np.array([candidate.worth for candidate in candidates])
    likeness = np.zeros(len(candidates))
    for _ in range(min(count, len(candidates))):
        chosen.append(candidates[best := int((worth - SAMENESS * likeness).argmax())])
        worth[best], likeness = -np.inf, np.maximum(likeness, [_likeness(own, chosen[-1]) for own in candidates])
    return [replace(candidate.style, name=f"style-{number}") for number, candidate in enumerate(chosen, 1)]


def _likeness(one: Candidate, other: Candidate) -> float:
    """Never under a half, so that an oddity does not win by its oddness alone."""
    same_tempo = np.exp(-((np.log(one.style.tempo / other.style.tempo) / 0.5) ** 2))
    cosine = one.profile @ other.profile if one.profile.shape == other.profile.shape else 0
    return max(float(cosine * (0.7 + 0.3 * same_tempo)), 0.5)
