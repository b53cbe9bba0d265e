"""The stages in order, from a user's table to a verdict on its sample."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import numpy as np
from scipy.special import expit
from threadpoolctl import ThreadpoolController

from symlib._types import Floats, Ints
from symlib.structure import confidence
from symlib.structure.candidates import Candidates, gather
from symlib.structure.decision import Ranking, rank
from symlib.structure.evidence import Examiner
from symlib.structure.flatness import flatness
from symlib.structure.geometry import Geometry, build_geometry
from symlib.structure.inputs import Matrix, Metric, check_weights, describe
from symlib.structure.mixture import MOST_AXES
from symlib.structure.recipe import Recipe
from symlib.structure.restated import find_derived, find_one_hot
from symlib.structure.sample import Sample, draw_sample
from symlib.structure.space import Space, fit_space

FEWEST_POINTS = 6  # two groups of three
SLIGHT_DITHER = 0.1  # of a coordinate's spread


@dataclass(frozen=True)
class Prepared:
    """The user's rows as numbers, their sample, and its dithered points in a space."""

    values: Matrix
    weights: Floats | None
    sample: Sample
    derived: list[int]  # the columns that were left out, since they only restate others
    space: Space
    points: Floats
    geometry: Geometry | None  # None if the rows are too few, or all alike

    @cached_property
    def true_points(self) -> Floats:
        """Where the sample's rows lie without the dither."""
        return self.space.coordinates(self.values[self.sample.rows])

    @property
    def suits_bells(self) -> bool:
        """Whether a mixture sees every coordinate, and its likelihood would mean something.

        Several bells always fit a sphere better than one, and the steps of a wide dither too.
        """
        if self.points.shape[1] > MOST_AXES or self.space.schema.metric in ("cosine", "haversine"):
            return False
        true = self.true_points[:500]
        dithered = self.points[: len(true)]
        return bool(((dithered - true).std(axis=0) <= SLIGHT_DITHER * dithered.std(axis=0)).all())


@dataclass(frozen=True)
class Verdict:
    """The ranked candidates, and the signs that there are clusters and that the best is right."""

    candidates: Candidates
    ranking: Ranking
    signs_of_presence: Floats
    signs_of_quality: Floats
    odds_on_a_curve: float | None  # None unless the best's clusters are stretches of one curve

    @property
    def best(self) -> Ints:
        """The best candidate's label for each point."""
        return self.candidates.labels[self.ranking.best]

    @property
    def presence(self) -> float:
        """The chance that there are clusters. Any contender can show that there are."""
        odds = self.signs_of_presence @ confidence.PRESENCE_WEIGHTS
        best = max(odds - confidence.handicaps(self.ranking))
        if self.odds_on_a_curve is not None:
            best = min(best, self.odds_on_a_curve)
        return float(expit(best))

    @property
    def quality(self) -> float:
        """The adjusted Rand index to expect of the best candidate, if there are."""
        return float(expit(self.signs_of_quality @ confidence.QUALITY_WEIGHTS))


def prepare(
    X: Any, metric: Metric, sample_weight: Any, rng: np.random.Generator, recipe: Recipe
) -> Prepared:
    """Inputs, sample, columns and geometry."""
    schema = describe(X, metric)
    values = schema.read(X)
    weights = check_weights(sample_weight, values.shape[0])
    seek_restated = recipe.restated and metric == "euclidean" and isinstance(values, np.ndarray)
    if seek_restated:
        weighed = values if weights is None or weights.all() else values[weights > 0]
        schema = replace(schema, one_hot=find_one_hot(weighed, schema))
        values = schema.folded(values)
    sample = draw_sample(values, weights, rng)
    derived = find_derived(values, sample.rows, schema) if seek_restated else []
    space, points = fit_space(values, schema, sample, derived, rng, recipe)
    if len(points) < FEWEST_POINTS or not np.ptp(points, axis=0).any():
        return Prepared(values, weights, sample, derived, space, points, None)
    geometry = build_geometry(points, sample.repeats, rng)
    return Prepared(values, weights, sample, derived, space, geometry.points, geometry)


def search(prepared: Prepared, rng: np.random.Generator, recipe: Recipe) -> Verdict | None:
    """Candidates, evidence and decision; None if nothing could be proposed."""
    if (geometry := prepared.geometry) is None:
        return None
    candidates = gather(geometry, rng, recipe)
    if len(candidates.labels) == 0:
        return None
    ranking = rank(candidates, Examiner(geometry, recipe), recipe.bells and prepared.suits_bells)
    flat = flatness(geometry.points, by_rank=not prepared.space.is_reduced)
    presence = confidence.signs_of_presence(candidates, ranking, flat, recipe)
    quality = confidence.signs_of_quality(candidates, ranking, geometry)
    on_a_curve = (
        confidence.odds_on_a_curve(candidates, ranking, geometry) if recipe.unroll else None
    )
    return Verdict(candidates, ranking, presence, quality, on_a_curve)


def one_blas_thread() -> AbstractContextManager[Any]:
    """Sums split among threads round differently, and an answer must not depend on that."""
    return _controller().limit(limits=1, user_api="blas")


@cache
def _controller() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be found)

    return ThreadpoolController()
