"""The parts of the method that its ablation leaves out or varies, one at a time."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    """The defaults are the method."""

    restated: bool = True
    dither: bool = True
    small_pile: float = 0.08  # a pile with less than this share of the rows gets no flag
    unskew: bool = True
    within_groups: bool = True
    keep_shared_unit: bool = True
    select_columns: bool = True
    shorten_size: bool = True
    most_axes: int = 32
    without_family: str | None = None
    # The weights of the four tests in the strength of a border.
    dip: float = 1.0
    step: float = 1.0
    moat: float = 1.0
    saddle: float = 3.0
    # The powers of the factors of merit.
    stability: float = 4.0
    consensus: float = 3.0
    modularity: float = 1.0
    lopsided: float = 0.25  # the modularity that a clean cut has at least, whatever the sizes
    detail: float = 0.5
    clarity: float = 1.5
    gaps: float = 40.0  # divided by the number of rows
    bells: bool = True
    # The test of presence: its signs, and on how many of the best candidates it looks for them.
    flatness: float = 1.0
    contenders: int = 5
    unroll: bool = True
