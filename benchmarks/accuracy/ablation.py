"""choose_k with one part left out or varied."""

from symlib.structure.candidates import FAMILIES
from symlib.structure.recipe import Recipe

VARIANTS: dict[str, Recipe] = {
    "choose_k": Recipe(),
    "restated columns kept": Recipe(restated=False),
    "no dither": Recipe(dither=False),
    "every pile flagged": Recipe(small_pile=0),
    "long tails left": Recipe(unskew=False),
    "two-group columns shrunk": Recipe(within_groups=False),
    "always standardised": Recipe(keep_shared_unit=False),
    "every column kept": Recipe(select_columns=False),
    "size left": Recipe(shorten_size=False),
    "twice the axes": Recipe(most_axes=2 * Recipe().most_axes),
    **{f"no {family.NAME}": Recipe(without_family=family.NAME) for family in FAMILIES},
    "no dip test": Recipe(dip=0),
    "no step test": Recipe(step=0),
    "no moat test": Recipe(moat=0),
    "no saddle test": Recipe(saddle=0),
    "no stability": Recipe(stability=0),
    "no consensus": Recipe(consensus=0),
    "no modularity": Recipe(modularity=0),
    "no floor under modularity": Recipe(lopsided=0),
    "no detail": Recipe(detail=0),
    "no wide gaps": Recipe(gaps=0),
    "no clarity": Recipe(clarity=0),
    "no bells": Recipe(bells=False),
    "no flatness": Recipe(flatness=0),
    "curves left rolled": Recipe(unroll=False),
    "presence from the winner alone": Recipe(contenders=1),
}
