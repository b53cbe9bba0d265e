"""How many clusters are in my data, and are they any good?

``choose_k`` answers the first question; ``score``, ``compare`` and ``sweep`` the second.
``read_table`` reads a messy file for them.
"""

# Names load on first use, so that `import symlib` and `symlib --help` are instant.
lazy import symlib.datasets as datasets
lazy from symlib.cluster.fuzzy_cmeans import FuzzyCMeans
lazy from symlib.cluster.harmony import HarmonySearchClustering
lazy from symlib.io.reading import read_table
lazy from symlib.io.saved import load
lazy from symlib.metrics.external import minkowski_score
lazy from symlib.metrics.indices import INDICES, Index
lazy from symlib.metrics.scoring import score, scores, symmetry_distance
lazy from symlib.selection.compare import Comparison, compare
lazy from symlib.selection.scorer import make_scorer
lazy from symlib.selection.sweep import sweep
lazy from symlib.selection.sweep_result import Sweep
lazy from symlib.structure.choose import choose_k
lazy from symlib.structure.estimator import AutoCluster
lazy from symlib.structure.result import Choice, Reading
lazy from symlib.structure.reuse import Assignment, Clustering
lazy from symlib.structure.validate import validate
lazy from symlib.structure.validation import Validation

__version__ = "0.1.0"
__all__ = [
    "INDICES",
    "Assignment",
    "AutoCluster",
    "Choice",
    "Clustering",
    "Comparison",
    "FuzzyCMeans",
    "HarmonySearchClustering",
    "Index",
    "Reading",
    "Sweep",
    "Validation",
    "choose_k",
    "compare",
    "datasets",
    "load",
    "make_scorer",
    "minkowski_score",
    "read_table",
    "score",
    "scores",
    "sweep",
    "symmetry_distance",
    "validate",
]
