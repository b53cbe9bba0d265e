"""A progress bar that appears only once work has proved to be long."""

from collections.abc import Iterable, Iterator
from time import monotonic

lazy from tqdm import tqdm

QUIET_SECONDS = 1.5


def progress[Item](
    iterable: Iterable[Item],
    total: int | None = None,
    description: str | None = None,
    enabled: bool = True,
) -> Iterator[Item]:
    """Yield the items, with a bar on stderr if they are slow. ``TQDM_DISABLE=1`` hides it."""
    items = iter(iterable)
    for done, item in enumerate(items, start=1):
        if done == 1:  # the first item may include compiling, which says nothing of the rest
            deadline = monotonic() + QUIET_SECONDS
        yield item
        if enabled and done != total and monotonic() >= deadline:
            yield from tqdm(
                items, desc=description, total=total, initial=done, leave=False, mininterval=0.5
            )
