from pathlib import Path

import pytest
from support import QUICK_FLAGS, absa, write

ESCAPE = "\x1b[2J"


@pytest.mark.slow
def test_control_characters_reach_no_terminal_and_no_page():
    path = write(
        "a.csv", f"text,aspect,polarity\nBad tea,tea,x{ESCAPE}\nBad {ESCAPE} pie,pie,neg\n"
    )
    assert "\x1b" not in absa("data", path, status=2).stderr
    absa("report", path)
    page = Path("a.html").read_text()
    assert "[2J" in page
    assert "\x1b" not in page


@pytest.mark.slow
def test_nor_do_those_in_an_arms_name():
    arms = write("a.toml", '[[arms]]\nname = "a\\u001b[2J"\nk = 2\n')
    shown = absa("compare", arms, "--seeds 2 --out grid", QUICK_FLAGS).stdout
    for text in (
        shown,
        *(Path("grid", name).read_text() for name in ("results.tex", "report.html")),
    ):
        assert "2J" in text
        assert "\x1b" not in text
