"""The way to a Dask cluster."""

import sys
from typing import Any

from absakit.errors import AbsaError


def connect(scheduler: str) -> Any:
    """A client, to use in a `with` block."""
    try:
        from distributed import Client
    except ImportError:
        raise AbsaError(
            f'--scheduler needs Dask: {sys.executable} -m pip install ".[dask]"'
        ) from None
    try:
        return Client(scheduler, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise AbsaError(f"No Dask scheduler answers at {scheduler}. Start one.") from error
