"""How often does one cloud, cut into pieces, show borders so clear?

The flatter a cloud, the more often it dips by chance, so the answer is read from a table simulated
on an evenly filled square, as Hartigan and Hartigan (1985) did for their dip on a line. Each square
was cut by methods that saw its rows, which allows for labels that were fitted.
"""

import numpy as np

from symlib._types import Floats, Ints
from symlib.structure.partitions import spanning_forest

LEVEL = 0.05
CHANCE_BORDER = 2.5  # a strength that the borders in an even cloud often reach
TAILS = np.array([0.3, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001])
# The pooled strength that each share of the squares reached, under whichever family of methods
# reached most: for fewer rows than MANY_ROWS, which clump more by chance, and for more.
# `python -m benchmarks.validation --calibrate` prints it.
MANY_ROWS = 100
CRITICAL = np.array(
    [
        [2.85, 3.07, 3.62, 4.15, 4.6, 5.09, 5.42, 5.77, 6.16],
        [3.01, 3.19, 3.46, 3.7, 4.26, 4.64, 4.95, 5.45, 5.64],
    ]
)


def pooled_strength(pairs: Ints, strengths: Floats) -> float:
    """One figure for the k − 1 weakest borders that link all clusters; give the weakest first.

    A border that is no clearer than chance adds nothing, and takes nothing from the others.
    """
    links = strengths[spanning_forest(int(pairs.max(initial=0)) + 1, *pairs.T).joins]
    return CHANCE_BORDER + (links - CHANCE_BORDER).clip(0).sum() / np.sqrt(max(len(links), 1))


def p_values(strengths: Floats | float, n_rows: int) -> Floats:
    """1 below the table, and its last entry above it."""
    critical = CRITICAL[int(n_rows >= MANY_ROWS)]
    return np.exp(np.interp(strengths, critical, np.log(TAILS), left=0)).round(6)
