"""A comparison's rows as a table for people, and in plain words."""

import re
from collections.abc import Sequence
from typing import Any

Row = dict[str, Any]
DIFFERENCE = ("difference [95%]", "Holm p", "verdict")
_TEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_TEX |= {"±": r"$\pm$", "–": "--", "<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}"}


def by_setting(rows: Sequence[Row]) -> dict[str, list[Row]]:
    settings = dict.fromkeys(row["setting"] for row in rows)
    return {name: [row for row in rows if row["setting"] == name] for name in settings}


def brief(rows: Sequence[Row]) -> tuple[list[str], list[list[str]]]:
    """The header and the cells. Accuracies are in percent, with the deviation over seeds.

    The differences are in the first score.
    """
    header = ["arm", "accuracy", "[95%]", "last", "in sample", "macro-F1", "updates", "seconds"]
    header[1:1] = [rows[0]["metric"]] * (rows[0]["metric"] != "accuracy")
    return [*header, *DIFFERENCE], [_cells(row) for row in rows]


def _cells(row: Row) -> list[str]:
    def number(key: str, form: str = ".1f", scale: int = 100) -> str:
        return "–" if row[key] is None else format(row[key] * scale, form)

    def spread(key: str) -> str:
        return number(key) + ("" if row[f"{key}_sd"] is None else f" ± {number(f'{key}_sd')}")

    low, high, mean = (number(key, "+.1f") for key in ("low", "high", "difference"))
    return [
        row["arm"],
        *[spread("score")] * (row["metric"] != "accuracy"),
        spread("accuracy"),
        f"[{number('accuracy_low')}, {number('accuracy_high')}]",
        *map(number, ("last_accuracy", "in_sample_accuracy", "macro_f1")),
        *(number(key, ".0f", 1) for key in ("updates", "seconds")),
        "–" if row["difference"] is None else f"{mean} [{low}, {high}]",
        number("p_holm", ".3f", 1),
        row["verdict"],
    ]


def conclusion(rows: Sequence[Row]) -> str:
    baseline, sentences = rows[0]["arm"], []
    for verdict, wording in [("helps", "Better"), ("hurts", "Worse")]:
        if arms := [row["arm"] for row in rows if row["verdict"] == verdict]:
            sentences.append(f"{wording} than {baseline}: {'; '.join(arms)}.")
    if all(row["p"] is None for row in rows):
        sentences.append("A verdict needs at least two finished seeds.")
    elif not sentences:
        sentences.append(f"No arm differs from {baseline} by more than chance explains.")
    best = [f"Best on validation: {row['arm']}." for row in rows if row["best_on_validation"]]
    return " ".join(sentences + best)


def latex(rows: Sequence[Row]) -> str:
    """A table for each setting. It needs the booktabs package."""

    def line(cells: Sequence[str]) -> str:
        return " & ".join(map(_escaped, cells)) + r" \\"

    lines = []
    for setting, own in by_setting(rows).items():
        header, cells = brief(own)
        lines += [r"\begin{table}", rf"\caption{{{_escaped(setting)}}}"]
        columns = "l" + "r" * (len(header) - 2) + "l"
        lines += [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", line(header), r"\midrule"]
        lines += [*map(line, cells), r"\bottomrule", r"\end{tabular}", r"\end{table}", ""]
    return "\n".join(lines)


def _escaped(text: str) -> str:
    text = re.sub("[\x00-\x1f\x7f-\x9f]", lambda match: ascii(match[0])[1:-1], text)
    return re.sub(r"[\\~^±–<>\[&%$#_{}]", lambda m: _TEX.get(m[0], f"\\{m[0]}"), text)
