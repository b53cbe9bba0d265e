"""The map from a user's rows to coordinates. Metrics and sparse input end here."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from symlib._kernels.threads import in_parallel, slices
from symlib._types import Floats, Ints
from symlib.structure import ties
from symlib.structure.columns import Columns, fit_columns
from symlib.structure.inputs import Matrix, Schema
from symlib.structure.recipe import Recipe
from symlib.structure.relevance import carries_structure, without_size
from symlib.structure.sample import Sample
from symlib.structure.scaling import middles_and_spreads, principal_axes

MOST_LANDMARKS = 1_000
# A sparse matrix that is never negative, and is less full than this, counts words or the like.
FULLEST_COUNTS = 0.25
# Distances between rounded rows lie on a lattice. Blurring by this share of its step hides it.
LATTICE_BLUR = 0.45
METRICS = {
    "cosine": "directions, for cosine distance",
    "haversine": "places on a sphere",
    "precomputed": "coordinates that reproduce the distances",
}


@dataclass(frozen=True)
class Space:
    """Coordinates are ``features @ axes − origin``. The first four fields make the features."""

    schema: Schema
    columns: Columns | None = None  # for a table or vectors
    used: Ints | None = None  # for distances, the landmarks; for sparse rows, the filled columns
    rarity: Floats | None = None  # for counts, the inverse document frequency of each used column
    axes: Floats | None = None
    origin: Floats | float = 0.0
    on_sphere: bool = False  # the rows had unit length, and get it back after the projection

    def features(self, X: Matrix) -> Matrix:
        """Numbers between which straight-line distance is the metric."""
        if self.schema.metric == "precomputed":
            return -(X[:, self.used] ** 2) / 2
        if self.schema.metric == "haversine":
            (north, east), across = X.T, np.cos(X[:, 0])
            return np.column_stack([across * np.cos(east), across * np.sin(east), np.sin(north)])
        if self.columns is not None:
            return self.columns.features(X.toarray() if sparse.issparse(X) else X)
        if self.used is not None:
            X = sparse.csr_array(X)[:, self.used]
        if self.rarity is not None:
            X.data = np.sqrt(np.abs(X.data)) * self.rarity[X.indices]
        return unit_length(X) if self.rarity is not None or self.schema.metric == "cosine" else X

    def project(self, features: Matrix) -> Floats:
        """The coordinates of features."""
        points = features @ self.axes - self.origin
        return unit_length(points) if self.on_sphere else points

    def coordinates(self, X: Matrix) -> Floats:
        """The coordinates of rows that the schema has read."""

        def of(part: slice) -> Floats:
            return self.project(self.features(X[part].astype(float, copy=False)))

        step = 10_000 if sparse.issparse(X) else 1 + 250_000 // X.shape[1]
        return np.vstack(in_parallel(of, slices(X.shape[0], step)))

    def sources(self) -> Ints:
        """The user's columns that bear on the coordinates."""
        if self.columns is not None and self.axes is not None:
            return np.array(self.schema.with_flags(self.columns.sources[self.axes.any(axis=1)]))
        by_distance = self.used is None or self.schema.metric == "precomputed"
        return np.arange(self.schema.n_columns) if by_distance else np.asarray(self.used)

    @property
    def is_reduced(self) -> bool:
        """Whether the coordinates are principal axes, and not the features themselves."""
        if self.axes is None:
            return False
        if self.is_shortened:
            return bool(self.axes.shape[1] < self.axes.any(axis=1).sum())
        return int(np.count_nonzero(self.axes)) > len(self.axes)

    @property
    def is_shortened(self) -> bool:
        """Whether the longest axis of a table was shortened."""
        if self.columns is None or self.axes is None:
            return False
        return bool(np.linalg.norm(self.axes, -2) < 0.99)

    @property
    def description(self) -> str:
        """The space in a few words."""
        if self.columns is not None:
            words = self.columns.scaling.description
        elif self.rarity is not None:
            words = "square roots of counts, weighted by rarity"
        else:
            words = METRICS.get(self.schema.metric, "columns as given")
        if self.axes is not None and self.is_reduced:
            words += f", on {self.axes.shape[1]} principal axes"
        return words + ", with the longest axis shortened" * self.is_shortened


def fit_space(
    X: Matrix,
    schema: Schema,
    sample: Sample,
    left_out: list[int],
    rng: np.random.Generator,
    recipe: Recipe,
) -> tuple[Space, Floats]:
    """Return the space, and the dithered coordinates of the sample."""
    dither = recipe.dither and not sample.piles
    if schema.metric == "precomputed":
        landmarks = np.unique(sample.rows[:MOST_LANDMARKS])
        space, step = _classical_scaling(X, schema, landmarks, recipe)
        points = space.coordinates(X)[sample.rows]
        if dither and points.shape[1] < min(recipe.most_axes, len(landmarks) / 2):
            points += rng.normal(0, LATTICE_BLUR * step, points.shape)
        return space, points
    rows, space = X[sample.rows].astype(float, copy=False), Space(schema)
    if sparse.issparse(rows):
        used, holders = np.unique(rows.indices, return_counts=True)
        n, fill = rows.shape[0], rows.nnz / rows.shape[0] / rows.shape[1]
        counts = schema.metric == "euclidean" and rows.data.min() > 0 and fill < FULLEST_COUNTS
        space = Space(schema, used=used, rarity=np.log1p(n / holders) if counts else None)
    if schema.metric == "euclidean" and not sparse.issparse(rows):
        rows[:, left_out] = np.nan
        columns, features = fit_columns(rows, schema, sample.piles, rng, recipe)
        space = Space(schema, columns)
    else:
        if schema.metric == "cosine" and not schema.is_wide and dither:
            rows = np.column_stack([ties.rounding_cells(c).dithered(c, rng) for c in rows.T])
        features = space.features(rows)

    d = features.shape[1]
    kept = np.arange(d)
    if space.columns is not None and not schema.is_wide and recipe.select_columns:
        kept = kept[carries_structure(features)]
    reduced = len(kept) > recipe.most_axes or sparse.issparse(features)
    chosen = features if len(kept) == d else features[:, kept]
    turn = principal_axes(chosen, recipe.most_axes) if reduced else np.eye(len(kept))
    if space.columns is not None and recipe.shorten_size:
        turn = turn @ without_size(chosen @ turn)
    axes = np.zeros((d, turn.shape[1]))
    axes[kept] = turn
    lengths = _lengths(rows if space.columns is not None else features)
    on_sphere = bool(reduced and np.ptp(lengths) <= 0.01 * lengths.max())
    origin = middles_and_spreads(features[:500] @ axes)[0]
    space = replace(space, axes=axes, origin=origin, on_sphere=on_sphere)
    return space, space.project(features)


def _classical_scaling(
    D: Floats, schema: Schema, landmarks: Ints, recipe: Recipe
) -> tuple[Space, float]:
    """Torgerson's coordinates for the landmarks, and the step of their lattice if they have one.

    Gower's formula places other rows among them.
    """
    distances = D[np.ix_(landmarks, landmarks)].astype(float, copy=False)
    products = -(distances**2) / 2
    means = products.mean(axis=0)
    sizes, axes = np.linalg.eigh(products - means - means[:, None] + means.mean())
    # Distances that no coordinates have give negative sizes; smaller axes are only distortion.
    count = int(np.clip((sizes > max(-sizes[0], 1e-6 * sizes[-1])).sum(), 1, recipe.most_axes))
    axes = axes[:, : -count - 1 : -1] / np.sqrt(np.maximum(sizes[: -count - 1 : -1], 1e-200))
    unit = np.sqrt(sizes[-1] / len(landmarks)) or np.inf
    space = Space(schema, used=landmarks, axes=axes / unit, origin=means @ axes / unit)
    return space, ties.lattice_step(distances) / unit


def _lengths(rows: Matrix) -> Floats:
    squares = (
        (rows * rows).sum(axis=1) if sparse.issparse(rows) else np.einsum("ij,ij->i", rows, rows)
    )
    return np.sqrt(squares)


def unit_length(rows: Matrix) -> Matrix:
    """Each row divided by its length. A row of zeros stays as it is, and a gap counts as zero."""
    rows = rows if sparse.issparse(rows) else np.nan_to_num(rows)
    scale = 1 / np.where((lengths := _lengths(rows)) > 0, lengths, 1)
    return sparse.diags_array(scale) @ rows if sparse.issparse(rows) else rows * scale[:, None]
