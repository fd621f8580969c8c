"""Which of a genre's styles suit a song."""

import numpy as np

from tuneit.analysis.lead_sheet import LeadSheet
from tuneit.errors import UsageError
from tuneit.music.array_tools import median
from tuneit.music.arrays import Floats, Mask
from tuneit.music.text import folded
from tuneit.styles.style import Style

TEMPO_SPREAD = 0.25  # in log tempo
# Costs, in squared spreads.
OTHER_METRE, OTHER_SUBDIVISION, HALF_TIME, LESS_USUAL = 30.0, 4.0, 2.0, 0.6
TOO_FAR = 12.0  # behind the best
HALVED_FROM, NEVER_HALVED = 1.7, 135  # times the style's tempo; in beats a minute


def fastest_for(style: Style) -> float:
    """Above this tempo, the band counts two of the song's beats as one."""
    return max(HALVED_FROM * style.tempo, NEVER_HALVED)


def suitable_styles(styles: list[Style], sheet: LeadSheet, among: Mask) -> list[Style]:
    """For those beats, from the best. A genre lists its styles from the most usual."""
    beats = sheet.beats[among]
    tempo, in_three = 60 / median(beats["seconds"]), np.mean(beats["bar_beats"] % 3 == 0) > 0.5
    is_ternary = beats["ternary"].mean() > 0.5

    def cost(place: int, style: Style) -> float:
        halved = tempo > fastest_for(style) and not in_three and not is_ternary
        return (
            min((np.log(tempo / (1 + halved) / style.tempo) / TEMPO_SPREAD) ** 2, TOO_FAR)
            + HALF_TIME * halved
            + OTHER_METRE * ((style.bar_beats % 3 == 0) != in_three)
            + OTHER_SUBDIVISION * (not (style.ternary or style.swings) if is_ternary else 2 * style.ternary)
            + LESS_USUAL * place
        )

    costs: Floats = np.array([cost(*pair) for pair in enumerate(styles)])
    return [styles[n] for n in np.argsort(costs, kind="stable") if costs[n] <= costs.min() + TOO_FAR]


def named_style(styles: list[Style], name: str, genre: str) -> Style:
    for style in styles:
        if folded(style.name) == folded(name):
            return style
    raise UsageError(
        f"{genre} has no style '{name}': choose from {', '.join(style.name for style in styles) or 'none'}"
    )
