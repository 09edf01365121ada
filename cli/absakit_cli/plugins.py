"""The commands for plugins: list, new and check."""

from pathlib import Path
from typing import Annotated, Any

import typer
from rich.text import Text
from typer import Argument

from absakit import registry
from absakit.errors import unknown
from absakit.hookspecs import HOOKS
from absakit_cli import flags as f
from absakit_cli.terminal import out, print_json, print_table


def list_components(
    kind: Annotated[str | None, Argument(help="One kind, to see its options in full.")] = None,
    json: f.Json = False,
) -> None:
    """List the installed components and their options."""
    kinds = {name: one for one, hook in HOOKS.items() for name in (one, hook.removeprefix("absa_"))}
    if kind and kind not in kinds:
        raise unknown("kind", kind, HOOKS)
    entries = [e for e in registry.entries() if not kind or e.kind in (kinds[kind], "plugin")]
    if json:
        fields = ("kind", "name", "summary", "distribution", "error")
        print_json([{k: getattr(e, k) for k in fields} | {"options": _options(e)} for e in entries])
        return
    for group in dict.fromkeys(entry.kind for entry in entries):
        out.print(Text(group, "bold"))
        for entry in (entry for entry in entries if entry.kind == group):
            about = Text(f"BROKEN: {entry.error}", "red") if entry.error else entry.summary
            name, origin = Text(f"  {entry.name}", "cyan"), Text(f"({entry.distribution})", "dim")
            out.print(name, about, origin, sep="  ", soft_wrap=True)
            options = _options(entry)
            lines = [f"{key}={option['default']}" for key, option in options.items()]
            if kind:
                for line, option in zip(lines, options.values(), strict=True):
                    out.print(f"      {line:32} {option['description'] or ''}", soft_wrap=True)
            elif lines:
                out.print(f"      {' '.join(lines)}", style="dim", soft_wrap=True)


def _options(entry: registry.Entry) -> dict[str, dict[str, Any]]:
    def plain(default: Any) -> Any:
        return default if isinstance(default, bool | int | float | None) else str(default)

    return {
        name: {"default": plain(field.default), "description": field.description}
        for name, field in entry.options.model_fields.items()
    }


def new(
    kind: Annotated[
        str, Argument(help="curriculum, scorer, classifier, router, reader or command.")
    ],
    name: Annotated[str, Argument(help="The component's name, and its folder.")],
) -> None:
    """Write a complete plugin package, with a test."""
    from absakit.authoring.scaffold import scaffold, usage

    module = scaffold(kind, name, Path())
    out.print(f"Wrote {name}/. Edit {module}, then:\n", soft_wrap=True)
    out.print(f"  pip install -e ./{name}\n  absa check {name}\n  {usage(kind, name)}")


def check(name: Annotated[str, Argument(help="A component's name.")], set_: f.Set = None) -> None:
    """Check that a component keeps its contract. Exits with 1 if it doesn't."""
    from absakit.authoring.checks import run_checks

    results = run_checks(name, f.own_settings(set_))
    rows = [
        [check, f"FAILED: {problem}" if problem else "ok"] for check, problem in results.items()
    ]
    print_table(name, ["check", "result"], rows)
    raise typer.Exit(1 if any(results.values()) else 0)
