from pathlib import Path

from support import absa, write


def test_reports_keep_users_text_as_text(lcr_run):
    page = Path(absa("report", lcr_run, "-o run.html").stdout.strip()).read_text()
    assert page.count("data:image/png") == 2
    assert "labelled <b" in page
    rows = "text,aspect\n<script>alert(1)</script> Delicious pizzas,pizzas\nDelicious Pizza,Pizza\n"
    absa("predict", lcr_run, write("in.csv", rows), "-o out.xlsx")
    absa("report out.xlsx")
    page = Path("out.html").read_text()
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert "http" not in page.replace("http-equiv", "")
    assert "<td>pizza</td><td>2</td>" in page


def test_a_plural_joins_its_own_singular():
    names = ["pan", "pane", "panes", "dish", "dishes"]
    rows = "".join(f"Bad {name},{name},negative\n" for name in names)
    absa("report", write("in.csv", "text,aspect,polarity\n" + rows))
    page = Path("in.html").read_text()
    for name, count in [("pan", 1), ("pane", 2), ("dish", 2)]:
        assert f"<td>{name}</td><td>{count}</td>" in page


def test_every_row_without_a_prediction_is_counted_and_a_cut_table_says_so():
    rows = [f"Bad thing{n},thing{n},negative,network," for n in range(50)]
    rows += ["Hm.,,,,no aspect found"] * 394 + [",,,,empty text"] * 18
    absa("report", write("in.csv", "\n".join(["text,aspect,polarity,decided_by,left_out", *rows])))
    page = " ".join(Path("in.html").read_text().split())
    assert "412 rows have no prediction: 394 no aspect found, 18 empty text." in page
    assert "shows 12 of 50" in page
