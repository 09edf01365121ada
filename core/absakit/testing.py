"""The checks of `absa check`, for pytest."""

from typing import Any

from absakit.authoring.checks import run_checks


def check(name: str, *, kind: str | None = None, **options: Any) -> None:
    """Fails with every check that the installed component does not pass."""
    __tracebackhide__ = True
    results = run_checks(name, options, kind)
    if failed := [f"{check}: {problem}" for check, problem in results.items() if problem]:
        raise AssertionError("\n".join([f"{name} fails:", *failed]))
