from pathlib import Path

import pytest
from support import absa, write


def test_reports_keep_users_text_as_text(lcr_run):
    page = Path(absa("report", lcr_run, "-o run.html").stdout.strip()).read_text()
    assert page.count("data:image/png") == 2
    assert "labelled <b" in page
    rows = "text,aspect\n<script>alert(1)</script> Delicious pizzas,pizzas\nDelicious Pizza,Pizza\n"
    absa("predict", lcr_run, write("in.csv", rows), "-o out.xlsx")
    absa("report out.xlsx")
    assert "<script>alert" not in Path("out.html").read_text()
    assert "no effect" in absa("report", lcr_run, "--by shop", status=2).stderr


@pytest.mark.slow
def test_every_row_without_a_prediction_is_counted():
    rows = [f"Bad thing{n},thing{n},negative,network," for n in range(50)]
    rows += ["Hm.,,,,no aspect found"] * 394 + [",,,,empty text"] * 18
    absa("report", write("in.csv", "\n".join(["text,aspect,polarity,decided_by,left_out", *rows])))
    page = Path("in.html").read_text()
    assert "444 of the 462 rows in in.csv count as reviews. Left out: 18 empty text." in page
    assert "394 reviews have none" in page
