"""Progress bars, on standard error so that results can be piped."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

Item = TypeVar("Item")


def bar() -> Progress:
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    return Progress(*columns, console=Console(stderr=True), refresh_per_second=2)


def track(items: Iterable[Item], label: str, total: int | None = None) -> Iterator[Item]:
    with bar() as progress:
        yield from progress.track(items, total=total, description=label)
