import pytest
from support import ROOT, absa, write

from absakit import InputError
from absakit_experiments import grids

EXAMPLES = ROOT / "examples"


def planned(*args, **settings):
    return {(c.setting, c.arm): c.config for c in grids.plan(*args, seeds=1, **settings)}


def test_the_checked_in_experiments_are_valid():
    assert len(grids.plan(ROOT / "examples/table3.toml")) == 2 * 2 * 19
    assert all(grids.plan(path) for path in ROOT.glob("examples/*.toml"))


def test_each_arm_meets_a_baseline_that_differs_only_in_its_curriculum():
    cells = grids.plan(
        vary={"curriculum": ["one-pass", "none"], "training.patience": [1, 3]}, seeds=1
    )
    assert [(cell.setting, cell.arm) for cell in cells] == [
        (f"patience={n}", arm) for n in (1, 3) for arm in ("none", "one-pass")
    ]


def test_that_holds_for_a_files_arms_too():
    grid = planned(EXAMPLES / "controls.toml", {"classifier.dropout": [0.2, 0.5]})
    assert {setting for setting, _ in grid} == {"dropout=0.2", "dropout=0.5"}
    grid = planned(write("one.toml", "[[arms]]\nclassifier = { dropout = 0.2 }\n"))
    assert [(c.curriculum.name, c.classifier.options.dropout) for c in grid.values()] == [
        ("none", 0.2),
        ("baby-steps", 0.2),
    ]


@pytest.mark.parametrize(("controls", "tried"), [(False, 1), (True, 3)])
def test_with_nothing_named_it_tries_baby_steps(controls, tried):
    names = [config.curriculum.name for config in planned(controls=controls).values()]
    assert names == ["none"] + ["baby-steps"] * tried


def test_the_commands_own_values_replace_a_files_axes():
    grid = planned(EXAMPLES / "table3.toml", given={"train": "mine.csv", "k": 4})
    assert [(c.general.train[0].name, c.curriculum.options.k) for c in grid.values()] == [
        ("mine.csv", 4)
    ] * 3
    assert "given twice" in absa("compare --data sample --train mine.csv", status=2).stderr


def test_the_test_file_stays_while_the_training_file_varies():
    grid = planned(vary={"train": ["a.csv", "b.csv"]}, given={"test": "t.csv"})
    assert {config.general.test[0].name for config in grid.values()} == {"t.csv"}


def test_an_option_reaches_the_arms_whose_component_has_it():
    vary, given = {"curriculum": ["none", "competence"]}, {"curriculum.initial": 0.2}
    grid = planned(vary=vary, given=given | {"scorer.epochs": 9}, controls=True)
    assert grid["results", "competence, random order"].curriculum.options.initial == 0.2
    assert grid["results", "competence"].scorer.options.epochs == 9
    with pytest.raises(InputError, match="Unknown option"):
        planned(vary=vary, given={"curriculum.intial": 0.2})


def test_a_control_that_two_arms_share_runs_once():
    grid = planned(
        vary={"curriculum": ["one-pass"], "scorer": ["swn-aux", "length"]}, controls=True
    )
    assert [config.scorer.name for config in grid.values()].count("random") == 1


@pytest.mark.parametrize(
    ("vary", "given"),
    [
        ({"ontology": ["none", "restaurant"]}, {}),
        ({"ontology": ["none", "restaurant"], "curriculum": ["none", "one-pass"]}, {}),
        ({"seed": [1, 2]}, {}),
        ({"training.patience": [1, 3]}, {"protocol": "paper"}),
        ({"classifier.dropout": [0.2, 0.4]}, {"stages": [{"dropout": 0.3}]}),
    ],
)
def test_an_axis_that_changes_no_network_is_refused(vary, given):
    with pytest.raises(InputError, match="same network"):
        planned(vary=vary, given=given)


def test_no_arm_is_lost_to_another_of_its_name():
    arms = "[[arms]]\nclassifier = { dropout = 0.2 }\n[[arms]]\nscorer = { dropout = 0.2 }\n"
    with pytest.raises(InputError, match="Two arms are called"):
        planned(write("arms.toml", arms))


def test_the_baseline_and_the_controls_count_towards_the_limit():
    with pytest.raises(InputError, match="over 100,000 cells"):
        grids.plan(seeds=25_001, controls=True)
