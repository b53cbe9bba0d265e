"""Write files so that the input is safe, and a failure leaves nothing behind."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

lazy from python_calamine import CalamineError, CalamineWorkbook

from symlib._wording import listed

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")
SAVED_HEADER = "symlib.json"


def check_destinations(
    source: Path, output: Path | None, report: Path | None, model: Path | None = None
) -> None:
    """Raise before any work is done if a file could not, or must not, be written."""
    for option, path, suffixes in (
        ("--output", output, TABLE_SUFFIXES),
        ("--report", report, (".html", ".htm")),
        ("--save", model, ()),
    ):
        if path is None:
            continue
        if path.exists() and _is_input(path, source):
            raise ValueError(f"{option} {path} would overwrite the input. Give it another name.")
        if path.exists() and not path.is_file():
            raise ValueError(f"{option} {path} is not a file. Give it the name of one.")
        if suffixes and path.suffix.lower() not in suffixes:
            raise ValueError(f"{option} {path} must end in one of {', '.join(suffixes)}.")
        if not (folder := path.resolve().parent).is_dir():
            raise ValueError(f"{option} {path}: the folder {path.parent} does not exist.")
        if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
            raise ValueError(f"{option} {path}: there is no permission to write there.")
    if output and output.suffix.lower() == ".xlsx" and output.exists() and output.stat().st_size:
        _check_is_our_workbook(output)
    if model and model.resolve() in [path.resolve() for path in (output, report) if path]:
        raise ValueError(f"--save {model} is named by another option too. Give it its own name.")
    if model and model.exists() and model.stat().st_size and not starts_as_saved(model):
        raise ValueError(
            f"--save {model} exists and is not a saved clustering. "
            "Give it another name, or delete that file first."
        )


def starts_as_saved(path: Path) -> bool:
    """Whether a file starts as a saved clustering does, even if the rest is damaged."""
    with path.open("rb") as file:
        return file.read(30 + len(SAVED_HEADER))[30:] == SAVED_HEADER.encode()


def _check_is_our_workbook(path: Path) -> None:
    """A workbook is replaced whole, so it must be an earlier output: one sheet, with clusters."""
    names: list[str] = []
    with suppress(CalamineError), CalamineWorkbook.from_path(path) as book:
        names = book.sheet_names
        sheet = book.get_sheet_by_index(0, load_merged_cells=False) if len(names) == 1 else None
        top = [] if sheet is None else sheet.to_python(nrows=1)
        if any(re.fullmatch(r"cluster(_\d+)?", str(cell)) for row in top for cell in row[-3:]):
            return
    lost = f"its sheets ({listed(names)})" if names else "what it holds"
    raise ValueError(
        f"--output {path} exists, and writing it would destroy {lost}. "
        "Give the output another name, or delete that file first."
    )


def _is_input(path: Path, source: Path) -> bool:
    if str(source) == "-":
        return os.path.samestat(path.stat(), os.fstat(0))
    return source.exists() and path.samefile(source)


@contextmanager
def drafts(paths: Sequence[Path]) -> Iterator[dict[Path, Path]]:
    """Give a draft to write for each path. They take their places only if all goes well."""
    for path in paths:
        if not path.resolve().parent.is_dir():  # or the error would name the draft's folder
            raise FileNotFoundError(f"{path}: the folder {path.parent} does not exist.")
    with ExitStack() as stack:
        folders = {
            path: stack.enter_context(
                TemporaryDirectory(prefix=".symlib-", dir=path.resolve().parent)
            )
            for path in paths
        }
        written = {path: Path(folder, path.name) for path, folder in folders.items()}
        yield written
        for path, draft in written.items():
            if path.exists():
                draft.chmod(path.stat().st_mode)
            draft.replace(path.resolve())
