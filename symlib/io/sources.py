"""Open a file of any supported format, as a grid of cells or a sparse matrix."""

import io
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
lazy from pyarrow.parquet import ParquetFile
lazy from scipy.io import mminfo, mmread
lazy from scipy.sparse import csr_matrix, load_npz

from symlib._wording import listed
from symlib.io import limits
from symlib.io.delimited import read_delimited
from symlib.io.grid import Grid, Role
from symlib.io.options import Options
from symlib.io.workbook import read_workbook

_UNSUPPORTED = {".json", ".jsonl", ".html", ".htm", ".xml", ".pdf", ".docx", ".zip", ".xz"}
_UNSUPPORTED |= {".mat", ".sav", ".dta", ".rds", ".rdata", ".pkl", ".h5", ".feather", ".numbers"}


def read_source(path: Path, options: Options) -> Grid | csr_matrix:
    """Read a file. Its first bytes tell its format: instruments call TSV ".xls"."""
    suffix = path.suffix.lower()
    if suffix in _UNSUPPORTED:
        raise ValueError(
            f"symlib does not read {path.suffix} files. Save the table as CSV, xlsx or Parquet."
        )
    content = _content(path)
    if not content or content.isspace():
        raise ValueError(f"{path} is empty.")
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")) and suffix != ".npz":
        return read_workbook(content, options.sheet)
    if options.sheet is not None:
        raise ValueError(f"{path} is not a workbook, so it has no sheets; leave --sheet out.")
    if content.startswith(b"PAR1\x15") or suffix == ".parquet":
        return _read_parquet(content)
    if content.startswith((b"\x93NUMPY", b"%%MatrixMarket")) or suffix in (".npz", ".mtx"):
        try:
            matrix = _load_matrix(content)
        except (ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise ValueError(f"{path} cannot be read as one matrix of numbers: {error}") from None
        return _as_grid(matrix) if isinstance(matrix, np.ndarray) else matrix
    return read_delimited(content, options.encoding, options.separator)


def _content(path: Path) -> bytes:
    packing = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}.get(path.suffix.lower())
    piped = str(path) == "-"
    if not piped:
        limits.check_bytes(path.stat().st_size)
    with sys.stdin.buffer if piped else path.open("rb") as file:
        stream = pa.input_stream(file, compression=packing) if packing else file
        content = io.BytesIO()
        try:
            while piece := stream.read(1 << 24):
                content.write(piece)
                limits.check_bytes(content.tell())
        except OSError as error:
            raise ValueError(f"{path} is damaged or cut short ({error}).") from None
    return content.getvalue()


def _read_parquet(content: bytes) -> Grid:
    try:
        file = ParquetFile(pa.BufferReader(content))
        limits.check_shape(file.metadata.num_rows, len(file.schema_arrow))
        table = file.read()
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"The file cannot be read as Parquet: {error}") from None

    # Only pandas' own notes tell that a column of numbers was an index, a category or a period.
    notes = table.schema.pandas_metadata or {}
    about = {column["field_name"]: column for column in notes.get("columns", [])}
    indexes = notes.get("index_columns", [])
    names: list[str] = []
    grid = Grid([], names, parquet=table)

    def add(name: str, column: pa.Array, role: Role | None) -> None:
        if role:
            grid.roles[len(names)] = role
        names.append(name)
        grid.columns.append(column)

    for index in (index for index in indexes if isinstance(index, dict)):  # a range has no column
        counted = range(index["start"], index["stop"], index["step"])
        if len(counted) == len(table) and (index["name"] or counted != range(len(table))):
            add(str(index["name"] or ""), pa.array(counted), Role.INDEX)
    fields = sorted(enumerate(table.column_names), key=lambda field: field[1] not in indexes)
    for place, name in fields:
        column, known = table.column(place).combine_chunks(), about.get(name, {})
        role = Role.TEXT if known.get("pandas_type") == "categorical" else None
        if known.get("numpy_type", "").startswith(("period", "interval")):
            frame = pd.read_parquet(io.BytesIO(content), engine="pyarrow", columns=[name])
            cells = frame.index.get_level_values(known["name"]) if name in indexes else frame
            cells = pd.Series(cells.squeeze(axis=1) if cells is frame else cells)
            column = pa.array(np.where(cells.isna(), "", cells.astype(str)), pa.string())
            role = Role.DATES if isinstance(cells.dtype, pd.PeriodDtype) else Role.TEXT
        if name in indexes:
            name, role = name if known.get("name") else "", Role.INDEX
        add(name, column, role)
    return grid


def _load_matrix(content: bytes) -> np.ndarray | csr_matrix:
    if content.startswith(b"\x93NUMPY"):
        try:
            return np.load(io.BytesIO(content), allow_pickle=False)
        except ValueError as error:
            raise ValueError(f"it is damaged, or holds Python objects ({error}).") from None
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            limits.check_bytes(sum(part.file_size for part in archive.infolist()))
            parts = archive.namelist()
            if len(parts) == 1:
                return _load_matrix(archive.read(parts[0]))
        if "format.npy" not in parts:
            raise ValueError(f"it holds {listed(parts)}. Save the one to cluster on its own.")
        matrix = load_npz(io.BytesIO(content))
    else:
        n_rows, n_columns, n_cells, *_ = mminfo(io.BytesIO(content))
        limits.check_sparse(n_rows, n_columns, n_cells)
        matrix = mmread(io.BytesIO(content), spmatrix=False)
        if isinstance(matrix, np.ndarray):
            return matrix
    if matrix.ndim != 2 or matrix.dtype.kind == "c":
        raise ValueError(f"it has shape {matrix.shape} and type {matrix.dtype}.")
    limits.check_sparse(matrix.shape[0], matrix.shape[1], matrix.nnz)
    return csr_matrix(matrix)


def _as_grid(array: np.ndarray) -> Grid:
    if array.ndim not in (1, 2) or array.dtype.kind == "c":
        raise ValueError(
            f"The array has shape {array.shape} and type {array.dtype}; "
            "save real numbers, with one case in each row."
        )
    fields = array.dtype.names
    array = array.astype(array.dtype.newbyteorder("="), copy=False)
    table = array if array.ndim == 2 else array[:, None]
    limits.check_shape(len(array), len(fields) if fields else table.shape[1])
    columns = [array[name].ravel() for name in fields] if fields else list(table.T)
    if any(len(column) != len(array) for column in columns):
        raise ValueError("A field of the array holds several values; save one in each cell.")
    # Arrow has no long doubles, and text keeps all their digits.
    columns = [c.astype(str) if c.dtype.char == "g" else c for c in columns]
    columns = [c.astype(np.float32) if c.dtype == np.float16 else c for c in columns]
    names = list(fields or [""] * len(columns))
    return Grid([pa.array(column) for column in columns], names, typed=set(range(len(names))))
