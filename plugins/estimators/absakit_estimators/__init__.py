"""scikit-learn estimators as classifiers."""

from absakit import Component, Options, hookimpl


@hookimpl
def absa_classifiers() -> list[Component]:
    summary = "A baseline that trains in a second: logistic regression on words"
    return [Component("logistic", summary, Options, f"{__name__}.logistic:Logistic")]
