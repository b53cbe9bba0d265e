"""What was done to reach an answer, as a paragraph for a paper."""

from collections.abc import Iterator

import numpy as np

import symlib
from symlib._wording import counted, in_prose
from symlib.report.sentences import column_name, number
from symlib.structure.pipeline import FEWEST_POINTS
lazy from symlib.structure.result import Choice
lazy from symlib.structure.space import Space

_MOST_NAMED = 12
_FAMILIES = [
    "Blondel, V. D., Guillaume, J.-L., Lambiotte, R. and Lefebvre, E. (2008). Fast unfolding of "
    "communities in large networks. Journal of Statistical Mechanics, P10008.",
    "Campello, R. J. G. B., Moulavi, D. and Sander, J. (2013). Density-based clustering based on "
    "hierarchical density estimates. Advances in Knowledge Discovery and Data Mining, 160–172.",
    "Peel, D. and McLachlan, G. J. (2000). Robust mixture modelling using the t distribution. "
    "Statistics and Computing, 10, 339–348.",
    "Ward, J. H. (1963). Hierarchical grouping to optimize an objective function. Journal of the "
    "American Statistical Association, 58, 236–244.",
]
_YEO = (
    "Yeo, I.-K. and Johnson, R. A. (2000). A new family of power transformations to improve "
    "normality or symmetry. Biometrika, 87, 954–959."
)
_SEARCH = (
    "Candidate partitions came from a density tree (Campello et al., 2013), mixtures of t "
    "distributions (Peel and McLachlan, 2000), communities in a neighbour graph (Blondel et al., "
    "2008), and k-means cells joined by Ward's rule (Ward, 1963). They were ranked by how well "
    "they agreed with each other and fitted that graph, and by how clearly the rows thinned out "
    "between neighbouring clusters. On up to 12 continuous measurements, a close rival won if "
    "it was the mixture of highest penalised likelihood."
)
_METRICS = {
    "cosine": "Rows were scaled to unit length, for cosine distance.",
    "haversine": "Latitude and longitude were placed on a sphere.",
    "precomputed": "The given distances were turned into coordinates by classical scaling.",
}


def methods(choice: Choice) -> str:
    """The paragraph, and then the works that it cites, a line each."""
    space, seed = choice._model.space, choice._given.seed
    seeded = "no recorded seed" if seed is None else f"random seed {seed}"
    weighted = "" if choice._given.weights is None else ", with a weight for each row,"
    shape = counted(len(choice.labels), "row")
    if space.schema.metric != "precomputed":
        shape += f" and {counted(space.schema.n_columns, 'column')}"
    was_searched = (
        len(choice._model.anchors) > 1
        and max(len(choice.labels), choice.sizes.sum()) >= FEWEST_POINTS
    )
    lines = [
        f"We looked for clusters in {shape}{weighted} using choose_k from symlib "
        f"{symlib.__version__} ({seeded}).",
        *_preparation(choice, space),
        _SEARCH if was_searched else "The rows were too few, or too alike, to be searched.",
        *_outcome(choice),
        *choice.notes,
    ]
    software = f"The symlib developers. symlib, version {symlib.__version__}."
    works = sorted([*(_FAMILIES if was_searched else []), software, *[_YEO] * bool(_n_bent(space))])
    return "\n".join([" ".join(lines), "", *works])


def _n_bent(space: Space) -> int:
    if space.columns is None:
        return 0
    return len(
        np.intersect1d(space.columns.sources[space.columns.scaling.power != 1], space.sources())
    )


def _preparation(choice: Choice, space: Space) -> Iterator[str]:
    schema, columns, used = space.schema, space.columns, space.sources()
    if schema.metric in _METRICS:
        yield _METRICS[schema.metric]
    if space.rarity is not None:
        yield "Counts were replaced by their square roots, weighted by the rarity of their column."
    if columns is not None:
        if schema.one_hot:
            yield "Each run of one-hot flags was read as one column of categories."
        if n_categorical := len(schema.categories.keys() & set(used)):
            yield (
                f"In {counted(n_categorical, 'column')} of categories, the levels were put in "
                "order by correspondence analysis."
            )
        if n_bent := _n_bent(space):
            yield (
                f"Skew was reduced in {counted(n_bent, 'column')} by a power transformation "
                "(Yeo and Johnson, 2000)."
            )
        if np.ptp(columns.scaling.unit) > 0:
            yield "Each column was scaled by its own spread."
        elif len(used) > 1:
            yield "The columns kept their common unit."
        if np.isnan(schema.numbers(choice._given.data).max(axis=0)[used]).any():
            yield "Missing values were filled in from the most similar rows."
        if len(used) < schema.n_columns:
            names = [column_name(column) for column in choice.columns]
            which = f" ({in_prose(names)})" if len(names) <= _MOST_NAMED else ""
            yield f"The search kept {counted(len(used), 'column')}{which} and set the rest aside."
    if space.is_reduced and schema.metric != "precomputed":
        yield f"The rows were projected onto {choice._model.anchors.shape[1]} principal axes."
    if space.is_shortened:
        yield "The longest principal axis had no valley, and was shrunk to the next one's spread."


def _outcome(choice: Choice) -> Iterator[str]:
    sureness = f"confidence {choice.confidence:.2f}, on a scale of 0 to 1"
    if choice.undecided:
        yield f"The data did not settle whether there are clusters ({sureness})."
    elif choice.k == 1:
        yield f"The result was a single group ({sureness})."
    else:
        sizes = [number(size) for size in choice.sizes]
        spread = in_prose(sizes) if choice.k <= _MOST_NAMED else f"{sizes[-1]} to {sizes[0]}"
        of = f"of {spread} rows" if choice._given.weights is None else f"of total weight {spread}"
        yield f"The result was {choice.k:,} clusters, {of} ({sureness})."
    if others := [str(reading.k) for reading in choice.runners_up]:
        yield f"There was also some support for k = {in_prose(others)}."
    if choice.k > 1 and (count := int(choice.outliers.sum())):
        yield f"Outliers ({counted(count, 'row')}) were kept in their nearest cluster."
