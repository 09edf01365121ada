"""`absa analyse` with the real `general-fast`, and its page in a real browser."""

import csv
import json
import shutil
from collections import Counter
from pathlib import Path

import openpyxl
import pytest
from playwright.sync_api import expect, sync_playwright
from support import absa, absa_json, csv_rows, json_lines, write

import absakit
from absakit_analysis.analysis import SAMPLE

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("ready")]

HOSTILE = "😍 </script><script>document.title='run'</script> The coffee was awful."
FLAGS = "--model general-fast --by Branch"


@pytest.fixture(scope="module")
def done(tmp_path_factory, environment):
    root = tmp_path_factory.mktemp("analysis")
    shutil.copy(SAMPLE, root / "in.csv")
    with (root / "in.csv").open("a", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(
            [
                ["2026-03-01", "<b>Pier</b>", "1/5", HOSTILE],
                ["soon", "station ", "Like", "=1+1 The staff were rude."],
                ["2026-03-01", "Station", "3", ""],
                ["2026-03-01", "Station", "3", "La comida estaba muy fría y no vamos a volver."],
            ]
        )
    return root, absa_json("analyse", root / "in.csv", FLAGS, "--out", root / "out")


def test_it_answers_the_four_questions(done):
    summary = done[1]
    assert {"service", "price", "wifi"} <= {topic["name"] for topic in summary["topics"]}
    assert ("Station", "service", "negative", True) in [
        (x["group"], x["topic"], x["polarity"], x["higher"]) for x in summary["groups"]
    ]
    changes = [(x["topic"], x["period"], x["direction"]) for x in summary["changes"]]
    assert changes == [("wifi", "2026-05", "worse")]
    assert "service" in [x["topic"] for x in summary["ratings"][:2] if x["high"] < -0.5]


def test_people_are_one_topic_apart_from_what_they_serve(done):
    rows = json_lines((done[0] / "out/opinions.jsonl").read_text("utf-8"))
    topic = {(row["aspect"] or "").lower(): row["topic"] for row in rows}
    assert {topic[x] for x in ("staff", "barista", "cashier")} == {"service"}
    assert topic["espresso"] == topic["tea"] == "drinks"


def test_the_json_and_the_workbook_agree_with_a_count_of_the_opinions(done):
    root, summary = done
    rows = json_lines((root / "out/opinions.jsonl").read_text("utf-8"))
    assert sorted({row["row"] for row in rows}) == list(range(604))
    assert (summary["reviews"], summary["left_out"]) == (602, {"empty text": 1, "not English": 1})
    said = [row for row in rows if row["polarity"]]
    counts = Counter(key[:2] for key in {(x["topic"], x["polarity"], x["row"]) for x in said})
    assert summary["opinions"] == len(said)
    assert all(
        x[label] == counts[x["name"], label] for x in summary["topics"] for label in absakit.LABELS
    )
    book = openpyxl.load_workbook(root / "out/report.xlsx")
    complaints = {x[0]: x[2] for x in book["Topics"].values if x[1] == "complaint"}
    assert complaints == {topic["name"]: topic["negative"] for topic in summary["topics"]}
    sheet = book["Opinions"]
    assert (sheet.max_row, sheet.freeze_panes, sheet["A2"].is_date) == (len(rows) + 1, "A2", True)
    assert sheet.auto_filter.ref
    assert not any(cell.data_type == "f" for row in sheet for cell in row)


def test_topics_passed_back_reuse_the_opinions_and_edits_are_never_lost(done):
    root, summary = done
    shutil.copytree(root / "out", "out")
    again = absa(
        "analyse", root / "in.csv", "--by branch --topics out/topics.toml --out new --json"
    )
    assert "opinions are taken from out" in again.stderr
    assert json.loads(again.stdout)["topics"] == summary["topics"]
    edited = '[topics]\npeople = ["staff", "barista"]\ncoffee = []\n'
    write("out/topics.toml", edited)
    refused = absa("analyse", root / "in.csv", FLAGS, "--out out", status=2)
    assert "has been edited" in refused.stderr
    own = absa_json("analyse", root / "in.csv", FLAGS, "--out out --topics out/topics.toml")
    assert [topic["name"] for topic in own["topics"]] == ["people", "coffee", "other"]
    assert Path("out/topics.toml").read_text() == edited


def test_report_gives_the_same_figures_from_predictions(done):
    root, summary = done
    absa("predict general-fast", root / "in.csv", "-o said.xlsx")
    assert absakit.summarise("said.xlsx", "a.html", by="branch")["topics"] == summary["topics"]
    absa("report", root / "out/opinions.jsonl", "--by branch -o b.html")
    assert summary["findings"][0].split(".")[0] in Path("b.html").read_text("utf-8")


def test_python_takes_a_table_and_a_tiny_one_works():
    rows = csv_rows(SAMPLE)[:40]
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    one, other = (
        absakit.analyse(x, "general-fast", out=n) for x, n in [(rows, "a"), (columns, "b")]
    )
    assert one.summary["topics"] == other.summary["topics"]
    for number, text in enumerate(["We came on a Monday.", "Awful soup."]):
        assert absakit.analyse([text], "general-fast", out=f"c{number}").summary["reviews"] == 1


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--by brunch", "branch"),
        ("--rating date", "holds no ratings"),
        ("--topics in.csv", "TOML"),
        ("--implicit", "no effect"),
        ("--out .", "not empty"),
    ],
)
def test_a_mistake_is_named_before_any_work(flags, words):
    shutil.copy(SAMPLE, "in.csv")
    stderr = absa("analyse in.csv", flags, status=2).stderr
    assert words in stderr
    assert "Reading" not in stderr
    assert [path.name for path in Path().iterdir()] == ["in.csv"]


@pytest.mark.parametrize("width", [1280, 375])
def test_the_page_in_a_browser(done, width):
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium on PATH")
    root, summary = done
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.set_viewport_size({"width": width, "height": 800})
        errors, requests = [], []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto((root / "out/report.html").as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        for topic in summary["topics"][:3]:
            page.locator("#topics tr", has_text=topic["name"]).locator(
                f"a.negative[href*='topic={topic['name'].split()[0]}']"
            ).click()
            expect(page.locator("#count")).to_have_text(f"{topic['negative']} reviews")
        expect(page.locator("#list li").first).to_be_in_viewport()
        (change,) = summary["changes"]
        page.locator("#changes li a").click()
        expect(page.locator("#count")).to_have_text(f"{change['reviews']} reviews")
        page.click("button[type=reset]")
        expect(page.locator("#count")).to_have_text("602 reviews")
        page.select_option("[name=group]", "<b>Pier</b>")
        expect(page.locator("#list p")).to_have_text(HOSTILE)
        expect(page.locator("#list mark.aspect", has_text="coffee")).to_have_text("coffee")
        page.fill("[name=words]", "no such words")
        expect(page.locator("#count")).to_have_text("0 reviews")
        assert (page.title(), errors, len(requests)) == ("What people say in in.csv", [], 1)
