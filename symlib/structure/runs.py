"""Many groups of rows laid end to end, so that one call of NumPy serves them all."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from symlib._types import Floats, Ints


class Runs:
    """The layout of groups of these sizes, none empty, in one array."""

    def __init__(self, sizes: Sequence[int] | Ints) -> None:
        self.sizes = np.asarray(sizes, np.int64)
        self.bounds = np.append(0, self.sizes.cumsum())
        self.starts = self.bounds[:-1]

    @cached_property
    def owners(self) -> Ints:
        """For each place, the number of its run."""
        return self.spread(np.arange(len(self.sizes)))

    def spread(self, each: np.ndarray) -> np.ndarray:
        """Each run's value, at all its places."""
        return each.repeat(self.sizes, axis=0)

    def means(self, values: Floats) -> Floats:
        """The mean of each run."""
        return np.add.reduceat(values, self.starts) / self.sizes

    def sort(self, values: Floats) -> Floats:
        """The values, with each run in rising order."""
        order = values.argsort()
        owners = self.owners.astype(np.min_scalar_type(len(self.sizes)))  # these sort by radix
        return values.take(order.take(owners.take(order).argsort(kind="stable")))

    def at(self, values: Floats, places: np.ndarray) -> Floats:
        """Each run's value at a place counted from its start. A fraction lies between two."""
        below, above = (values[self.starts + f(places).astype(int)] for f in (np.floor, np.ceil))
        return below + (above - below) * (places % 1)
