"""The moat test: do two clusters lie side by side for a long way, and yet hardly touch?

The saddle test sees only the densest crossing, so to it a long gap is no better than a short one.
"""

from symlib._types import Floats, Ints

# A cut through one cloud that was chosen for its gaps scores about this much at most.
BY_CHANCE = 2.0


def moat_evidence(counts: Floats, smoothings: Ints) -> Floats:
    """From a row per border of its links within each smoothing, how many near links are missing.

    Across a cut through an even string, the links among the m nearest grow as m². In more
    dimensions they grow more slowly, so the links within 4m promise at least a sixteenth as many.
    """
    promised = counts[:, 2:] * (smoothings[:-2] / smoothings[2:]) ** 2
    missing = (promised - counts[:, :-2]) / smoothings[:-2]  # a row makes m links, not one
    return missing.max(axis=1, initial=BY_CHANCE) - BY_CHANCE
