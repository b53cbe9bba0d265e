"""The one table of indices: name, direction, source, formula and cost."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from enum import Enum, auto
from functools import partial
from types import MappingProxyType
from typing import Any, Literal

from symlib._types import Floats, Ints
from symlib.metrics import formulas as f
from symlib.metrics.partition import Partition

Direction = Literal["low", "high"]


class Work(Enum):
    """Which distances an index needs; ``symlib.metrics.limits`` turns this into a count."""

    OWN_CENTRE = auto()
    EVERY_CENTRE = auto()
    SEARCH_IN_CLUSTER = auto()
    SEARCH_IN_ALL = auto()
    ALL_PAIRS = auto()
    SPANNING_TREES = auto()


@dataclass(frozen=True)
class Index:
    """A validity index. ``INDICES`` holds the built-in ones; ``from_function`` makes your own.

    Attributes
    ----------
    name : str
        What ``score`` and ``sweep`` call it.
    direction : {"low", "high"}
        Which values are better.
    title, source : str
        Its name in the literature, and who proposed it. "After" marks our reading of a
        definition that we could not confirm against the original.
    scale_power : int or None
        Multiplying the data by c multiplies the index by ``c ** scale_power``. None means that
        there is no such power: the index adds unlike units, so its best k depends on the units.
    fuzzy : bool
        Whether it has a form for fuzzy memberships.
    by_default : bool
        Whether it is computed when no indices are named. ``dbcv``, the slowest, is not.
    counts_noise : bool
        Whether its formula charges for noise rows, as that of ``dbcv`` does. If so, ``compare``
        and ``sweep`` leave them as noise.
    """

    name: str
    direction: Direction
    title: str
    source: str
    formula: Callable[[Any], Any] = field(repr=False)
    scale_power: int | None = None
    fuzzy: bool = False
    work: Work = field(default=Work.OWN_CENTRE, repr=False)
    by_default: bool = field(default=True, repr=False)
    counts_noise: bool = field(default=False, repr=False)

    def __post_init__(self) -> None:
        if self.direction not in ("low", "high"):
            raise ValueError(f"direction must be 'low' or 'high', not {self.direction!r}.")

    @property
    def sign(self) -> int:
        """1 or −1, such that a greater ``sign * value`` is better."""
        return 1 if self.direction == "high" else -1

    @classmethod
    def from_function(
        cls, name: str, function: Callable[[Floats, Ints], float], *, direction: Direction
    ) -> Index:
        """Make an index of your own, for use wherever the name of an index is accepted.

        Parameters
        ----------
        name : str
            Its name in tables and plots.
        function : callable
            ``function(X, labels)`` gets checked, read-only arrays, with labels from 0 to k − 1.
        direction : {"low", "high"}
            Which values are better.
        """
        return cls(name, direction, name, "your own", partial(_call_on_arrays, function))


def _call_on_arrays(function: Callable[[Floats, Ints], float], p: Partition) -> float:
    return function(p.X, p.labels)


_SAHA = "after Saha and Bandyopadhyay (2009)"
_KUMAR = "Kumar, Chhabra and Kumar (2016)"

# Name, direction, title and source; then formula, power of scale and whatever else is not usual.
_TABLE = (
    Index("db", "low", "Davies–Bouldin", "Davies and Bouldin (1979)",
          partial(f.davies_bouldin, distance="euclidean"), 0),
    Index("ps", "low", "PS", "after Chou, Su and Lai (2002)",
          partial(f.ps, distance="chou"), 0, work=Work.SEARCH_IN_CLUSTER),
    Index("pbm", "high", "PBM (I)", "Maulik and Bandyopadhyay (2002)",
          f.pbm, 2),
    Index("xb", "low", "Xie–Beni", "Xie and Beni (1991)",
          partial(f.xie_beni, distance="euclidean"), 0, fuzzy=True),
    Index("fs", "low", "Fukuyama–Sugeno", "Fukuyama and Sugeno (1989)",
          partial(f.fukuyama_sugeno, distance="euclidean"), 2, fuzzy=True),
    Index("kwon", "low", "Kwon", "Kwon (1998)",
          partial(f.kwon, distance="euclidean"), 0, fuzzy=True),
    Index("sv", "low", "SV", "after Kim, Park and Park (2001)",
          partial(f.sv, distance="euclidean"), None),

    Index("sym_db", "low", "Davies–Bouldin, point symmetry", _SAHA,
          partial(f.davies_bouldin, distance="point"), 1, work=Work.SEARCH_IN_CLUSTER),
    Index("sym_ps", "low", "PS, point symmetry", _SAHA,
          partial(f.ps, distance="point"), 1, work=Work.SEARCH_IN_CLUSTER),
    Index("sym_i", "high", "I, point symmetry", _SAHA,
          partial(f.i_index, distance="point"), -1, work=Work.SEARCH_IN_CLUSTER),
    Index("sym_xb", "low", "Xie–Beni, point symmetry", _SAHA,
          partial(f.xie_beni, distance="point"), 2, work=Work.SEARCH_IN_CLUSTER),
    Index("sym_fs", "low", "Fukuyama–Sugeno, point symmetry", _SAHA,
          partial(f.fukuyama_sugeno, distance="point"), None, work=Work.SEARCH_IN_CLUSTER),
    Index("sym_kwon", "low", "Kwon, point symmetry", _SAHA,
          partial(f.kwon, distance="point"), None, work=Work.SEARCH_IN_CLUSTER),
    Index("sym_sv", "low", "SV, point symmetry", _SAHA,
          partial(f.sv, distance="point"), None, work=Work.SEARCH_IN_CLUSTER),

    Index("lsym_db", "low", "Davies–Bouldin, line symmetry", _KUMAR,
          partial(f.davies_bouldin, distance="line"), 1, work=Work.SEARCH_IN_CLUSTER),
    Index("lsym_ps", "low", "PS, line symmetry", _KUMAR,
          partial(f.ps, distance="line"), 1, work=Work.SEARCH_IN_CLUSTER),
    Index("lsym_i", "high", "I, line symmetry", _KUMAR,
          partial(f.i_index, distance="line"), -1, work=Work.SEARCH_IN_CLUSTER),
    Index("lsym_xb", "low", "Xie–Beni, line symmetry", _KUMAR,
          partial(f.xie_beni, distance="line"), 2, work=Work.SEARCH_IN_CLUSTER),
    Index("lsym_fs", "low", "Fukuyama–Sugeno, line symmetry", _KUMAR,
          partial(f.fukuyama_sugeno, distance="line"), None, work=Work.SEARCH_IN_CLUSTER),
    Index("lsym_kwon", "low", "Kwon, line symmetry", _KUMAR,
          partial(f.kwon, distance="line"), None, work=Work.SEARCH_IN_CLUSTER),
    Index("lsym_sv", "low", "SV, line symmetry", _KUMAR,
          partial(f.sv, distance="line"), None, work=Work.SEARCH_IN_CLUSTER),

    Index("db_rms", "low", "Davies–Bouldin, RMS", "Davies and Bouldin (1979)",
          f.davies_bouldin_rms, 0),
    Index("dunn", "high", "Dunn", "Dunn (1973)",
          f.dunn, 0, work=Work.SEARCH_IN_ALL),
    Index("adi", "high", "Alternative Dunn", "as in Yeh, Joung and Lin (2014)",
          f.alternative_dunn, 0, work=Work.EVERY_CENTRE),
    Index("cdv", "low", "CDV (reconstruction)", "after Yeh, Joung and Lin (2014)",
          f.cdv, 1),
    Index("silhouette", "high", "Silhouette", "Rousseeuw (1987)",
          f.silhouette, 0, work=Work.ALL_PAIRS),
    Index("calinski_harabasz", "high", "Calinski–Harabasz", "Caliński and Harabasz (1974)",
          f.calinski_harabasz, 0),
    Index("dbcv", "high", "DBCV", "Moulavi et al. (2014)",
          f.dbcv, 0, work=Work.SPANNING_TREES, by_default=False, counts_noise=True),
)  # fmt: skip

INDICES: Mapping[str, Index] = MappingProxyType({index.name: index for index in _TABLE})

IndexChoice = str | Index | Iterable[str | Index] | None


def find_index(index: str | Index) -> Index:
    """Look an index up by name, in any letter case."""
    if isinstance(index, Index):
        return index
    if callable(index):
        raise ValueError("Wrap a function in symlib.Index.from_function to give it a direction.")
    name = str(index).strip().lower().replace("-", "_")
    if name not in INDICES:
        close = get_close_matches(name, INDICES, n=1)
        hint = f" Did you mean {close[0]!r}?" if close else ""
        raise ValueError(f"Unknown index {index!r}.{hint} Choose from: {', '.join(INDICES)}.")
    return INDICES[name]


def find_indices(indices: IndexChoice) -> list[Index]:
    """Look up one index or several, each once; None means the default ones."""
    if indices is None:
        return [index for index in _TABLE if index.by_default]
    if isinstance(indices, str) or not isinstance(indices, Iterable):
        return [find_index(indices)]
    found: dict[str, Index] = {}
    for index in map(find_index, indices):
        if found.setdefault(index.name, index) != index:
            raise ValueError(f"Two different indices are named {index.name!r}; rename one.")
    if not found:
        raise ValueError("indices is empty; name at least one, or pass None for the default ones.")
    return list(found.values())
