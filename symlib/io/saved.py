"""The file of a saved clustering: a zip of one JSON object and NumPy arrays, and never code.

Every name in the file is spelled out here, so that renaming an attribute cannot change it. A change
to what a field means needs a new ``FORMAT_VERSION``, and the old ones must still load.
"""

import io
import json
import os
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

import symlib
from symlib.io import limits
from symlib.io.destinations import SAVED_HEADER, drafts, starts_as_saved
from symlib.io.options import METRICS, Precedent
from symlib.structure.assignment import Model
from symlib.structure.columns import Columns
from symlib.structure.inputs import Schema
from symlib.structure.reuse import Clustering
from symlib.structure.scaling import Scaling
from symlib.structure.space import Space

FORMAT, FORMAT_VERSION = "symlib clustering", 2
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError)
_DAMAGE_WITHIN = (ValueError, LookupError, TypeError, AttributeError)


def save(clustering: Clustering, path: str | os.PathLike[str]) -> None:
    """Write the file whole, or leave what was there."""
    path, header = Path(path).expanduser(), json.dumps(_header(clustering), indent=1)
    with drafts([path]) as draft, zipfile.ZipFile(draft[path], "w") as archive:
        # The parts are undated, so that equal clusterings are equal files.
        archive.writestr(zipfile.ZipInfo(SAVED_HEADER), header)
        for name, array in _arrays(clustering).items():
            if array is not None:
                with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as file:
                    np.save(file, array, allow_pickle=False)


def _header(clustering: Clustering) -> dict[str, Any]:
    space, read = clustering._model.space, clustering._precedent
    return {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "symlib_version": symlib.__version__,
        "metric": space.schema.metric,
        "n_columns": int(space.schema.n_columns),
        "column_names": space.schema.names,
        "categories": {str(column): levels for column, levels in space.schema.levels.items()},
        "one_hot": [{str(c): above for c, above in run.items()} for run in space.schema.one_hot],
        "unit_length": bool(space.on_sphere),
        "n_cases": clustering._n_cases,
        "outlier_share": clustering._outlier_share,
        "file": {
            "columns": read.columns,
            "missing": read.missing,
            "header": read.header,
            "decimal": read.decimal,
            "decimal_by_separator": read.marks,
            "units": read.units,
            "in_radians": read.in_radians,
            "weights": read.weights,
        },
    }


def _arrays(clustering: Clustering) -> dict[str, Any]:
    model, space = clustering._model, clustering._model.space
    arrays = {
        "sizes": clustering.sizes,
        "outlier_radii": clustering._outlier_radii,
        "bounds": clustering._bounds,
        "anchors": model.anchors,
        "anchor_labels": model.labels,
        "axes": space.axes,
        "origin": np.broadcast_to(space.origin, model.anchors.shape[1]),
        "used_columns": None if space.used is None else space.used.astype(np.int64),
        "rarity": space.rarity,
    }
    if (columns := space.columns) is None:
        return arrays
    return arrays | {
        "feature_columns": columns.sources,
        "pile_values": columns.piles,
        "missing_codes": columns.codes,
        "centre": columns.scaling.centre,
        "unit": columns.scaling.unit,
        "power": columns.scaling.power,
        "weight": columns.scaling.weight,
        "donors": columns.donors,
        **{f"category_places_{column}": places for column, places in columns.places.items()},
    }


def load(path: str | os.PathLike[str]) -> Clustering:
    """Open a file that ``Choice.save`` or ``symlib choose --save`` wrote. No code in it is run.

    Raises ``ValueError`` if the file is of another kind, is damaged, or needs a newer symlib.
    """
    is_ours = starts_as_saved(path := Path(path).expanduser())
    try:
        with zipfile.ZipFile(path) as archive:
            header = json.loads(archive.read(SAVED_HEADER))
            is_ours = header["format"] == FORMAT
            _require(is_ours, "format")
            if header["format_version"] <= FORMAT_VERSION:
                limits.check_bytes(sum(part.file_size for part in archive.infolist()))
                return _clustering(header, _Arrays(archive))
    except (*_DAMAGE, *_DAMAGE_WITHIN) as error:
        cause = f"is damaged or cut short ({error})" if is_ours else "is not a saved clustering"
        raise ValueError(
            f"{path} {cause}. Write one with Choice.save, or with symlib choose FILE --save MODEL."
        ) from None
    raise ValueError(
        f"{path} was saved by symlib {header.get('symlib_version')} in format "
        f"{header['format_version']}, and symlib {symlib.__version__} reads only up to format "
        f"{FORMAT_VERSION}. Upgrade symlib."
    )


def _require(holds: Any, name: str) -> None:
    if not holds:
        raise ValueError(f"{name} does not fit the rest")


class _Arrays:
    """The arrays of a file, each checked as it is read: the kernels trust their input."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive

    def __contains__(self, name: str) -> bool:
        return f"{name}.npy" in self.archive.namelist()

    def _read(self, name: str, shape: tuple[int | None, ...], kinds: str) -> np.ndarray:
        content = self.archive.read(f"{name}.npy")  # whole, so that its checksum is compared first
        array = np.load(io.BytesIO(content), allow_pickle=False)
        _require(array.dtype.kind in kinds and array.ndim == len(shape), name)
        for wanted, found in zip(shape, array.shape, strict=True):
            _require(found > 0 if wanted is None else found == wanted, name)
        return array

    def floats(self, name: str, *shape: int | None, finite: bool = True) -> np.ndarray:
        """None in the shape stands for any length but 0."""
        array = self._read(name, shape, "fiu").astype(np.float64)
        _require(not finite or np.isfinite(array).all(), name)
        return array

    def positions(self, name: str, length: int | None, below: int) -> np.ndarray:
        """Whole numbers from 0 up to a limit."""
        array = self._read(name, (length,), "iu").astype(np.int64)
        _require(array.min() >= 0 and array.max() < below, name)
        return array


def _clustering(header: dict[str, Any], arrays: _Arrays) -> Clustering:
    space = _space(header, arrays)
    sizes, anchors = (
        arrays.floats("sizes", None),
        arrays.floats("anchors", None, np.size(space.origin)),
    )
    labels = arrays.positions("anchor_labels", len(anchors), len(sizes))
    radii = arrays.floats("outlier_radii", len(sizes), finite=False)
    has_bounds = space.columns is not None or space.schema.metric == "precomputed"
    bounds = arrays.floats("bounds", 2, space.schema.n_columns * has_bounds)
    _require(sizes.min() >= 0 and sizes.max() > 0 and 0 < header["n_cases"] < 5e8, "sizes")
    _require((radii >= 0).all(), "outlier_radii")
    read = header["file"]
    precedent = Precedent(
        columns=_texts(read["columns"]),
        missing=_texts(read["missing"]),
        header=read["header"],
        decimal=read["decimal"],
        marks=dict(read["decimal_by_separator"]),
        units=dict(read["units"]),
        in_radians=read["in_radians"],
        weights=read["weights"],
    )
    _require(set(precedent.marks.values()) <= {".", ","}, "decimal_by_separator")
    sizes = sizes.astype(np.int64) if (sizes % 1 == 0).all() and sizes.max() < 2**53 else sizes
    model = Model(space=space, anchors=anchors, labels=labels)
    return Clustering(
        sizes, model, radii, bounds, header["n_cases"], float(header["outlier_share"]), precedent
    )


def _texts(values: Any) -> list[str]:
    _require(isinstance(values, list) and all(isinstance(v, str) for v in values), "a name")
    return values


def _space(header: dict[str, Any], arrays: _Arrays) -> Space:
    metric, d, names = header["metric"], header["n_columns"], header["column_names"]
    levels = {int(column): _texts(found) for column, found in header["categories"].items()}
    _require(metric in METRICS, "metric")
    _require(type(d) is int and d > 0 and (names is None or len(_texts(names)) == d), "n_columns")
    _require(all(0 <= c < d and len(set(v)) == len(v) for c, v in levels.items()), "categories")
    runs = header["one_hot"] if header["format_version"] > 1 else []
    one_hot = [{int(column): float(above) for column, above in run.items()} for run in runs]
    _require(all(min(run) >= 0 and max(run) < d for run in one_hot), "one_hot")
    schema = Schema(metric=metric, n_columns=d, names=names, levels=levels, one_hot=one_hot)
    columns = used = rarity = None
    n_features = 3 if metric == "haversine" else d
    if metric == "precomputed" or "used_columns" in arrays:
        used = arrays.positions("used_columns", None, d)
        rarity = arrays.floats("rarity", len(used)) if "rarity" in arrays else None
        n_features = len(used)
    elif metric == "euclidean":
        columns = _columns(arrays, d, schema.categories)
        n_features = len(columns.sources)
    axes = arrays.floats("axes", n_features, None)
    return Space(
        schema=schema,
        columns=columns,
        used=used,
        rarity=rarity,
        axes=axes,
        origin=arrays.floats("origin", axes.shape[1]),
        on_sphere=bool(header["unit_length"]),
    )


def _columns(arrays: _Arrays, d: int, categories: dict[int, int]) -> Columns:
    sources = arrays.positions("feature_columns", None, d)
    n = len(sources)
    scaling = Scaling(
        centre=arrays.floats("centre", n),
        unit=arrays.floats("unit", n),
        power=arrays.floats("power", n),
        weight=arrays.floats("weight", n),
    )
    _require(scaling.unit.min() > 0, "unit")
    return Columns(
        sources=sources,
        piles=arrays.floats("pile_values", n, finite=False),
        codes=arrays.floats("missing_codes", d, finite=False),
        places={
            column: arrays.floats(f"category_places_{column}", n_levels, finite=False)
            for column, n_levels in categories.items()
        },
        scaling=scaling,
        donors=arrays.floats("donors", None, n, finite=False),
    )
