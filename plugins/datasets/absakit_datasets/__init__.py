"""File formats and named data sets."""

from functools import partial
from typing import Any

from absakit import Component, Options, hookimpl


def _components(module_and_summary: dict[str, tuple[str, str]]) -> list[Component]:
    return [
        Component(name, summary, Options, f"{__name__}.{factory}")
        for name, (factory, summary) in module_and_summary.items()
    ]


@hookimpl
def absa_readers() -> list[Component]:
    return _components(
        {
            "csv": ("delimited:Delimited", "CSV and TSV, with a header row"),
            "xlsx": ("workbooks:Workbook", "Spreadsheets: xlsx, xls and ods"),
            "jsonl": (
                "jsonlines:JsonLines",
                "JSON Lines or a JSON list, flat or with a list of opinions",
            ),
            "xml": ("semeval:SemEval", "SemEval 2014, 2015 and 2016, and MAMS"),
            "tuples": ("tuples:Hashes", "text####[…]: ASTE, DMASTE, ASQP, M-ABSA and E2E-TBSA"),
            "acos": ("tuples:Acos", "ACOS's quadruples, between tabs"),
            "conll": ("conll:Conll", "One word a line, with its tag: CoNLL, XABSA and .atepc"),
            "marker": ("lines:Marker", "Three lines to an opinion, with $T$ for the aspect"),
            "tagged": ("lines:Tagged", "PyABSA's lines, with [B-ASP] and [E-ASP]"),
            "text": ("lines:Plain", "One review a line, with no aspects"),
        }
    )


@hookimpl
def absa_writers() -> list[Component]:
    return _components(
        {
            "csv": ("delimited:write_csv", "Comma-separated values"),
            "tsv": ("delimited:write_tsv", "Tab-separated values"),
            "xlsx": ("xlsx:write", "A spreadsheet"),
            "jsonl": ("jsonlines:write", "JSON Lines"),
            "xml": ("semeval:write", "SemEval-2016 XML"),
        }
    )


@hookimpl
def absa_datasets() -> list[Component]:
    public = {
        "semeval2016": "SemEval-2016 Task 5, restaurants",
        "semeval2015": "SemEval-2015 Task 12, restaurants",
        "semeval2014-laptops": "SemEval-2014 Task 4, laptops",
        "semeval2014-restaurants": "SemEval-2014 Task 4, restaurants",
        "aste-14lap": "ASTE-Data-V2's triplets, laptops",
        "aste-16res": "ASTE-Data-V2's triplets, 2016 restaurants",
        "asqp-rest16": "ASQP's quadruples, 2016 restaurants",
        "mams": "Restaurant sentences whose aspects differ in polarity",
        "dmaste": "Triplets in whole Amazon reviews, of four domains",
    }
    sample = "named:sample", "Bundled restaurant opinions, model-written and -labelled"
    return _components({"sample": sample}) + [
        Component(name, summary, Options, partial(_public, name))
        for name, summary in public.items()
    ]


def _public(name: str) -> Any:
    from absakit_datasets.named import public

    return public(name)
