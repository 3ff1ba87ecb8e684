"""Tree ensembles, from scikit-learn and XGBoost through coremltools' converters."""

from collections.abc import Iterator
from typing import Any

import coremltools as ct
import numpy as np
import xgboost
from scipy.special import softmax
from sklearn import ensemble, tree

from tools.cases import Case, Features, Step
from tools.operations.classic import (
    ROWS,
    answers,
    category,
    classified,
    computed,
    converted,
    quantity,
    recorded,
    spec,
    table,
)

LABELS: dict[str, list[Any]] = {"binary": ["no", "yes"], "multiclass": [3, 7, 11]}


def cases() -> Iterator[tuple[str, Case]]:
    x, rows = table(), table(ROWS)
    forest = {"n_estimators": 9, "max_leaf_nodes": 16, "random_state": 0}
    boosting = {"n_estimators": 6, "random_state": 0}
    for name, regressor in {
        "tree": tree.DecisionTreeRegressor(random_state=0),
        "forest": ensemble.RandomForestRegressor(**forest),
        "boosting": ensemble.GradientBoostingRegressor(**boosting),
    }.items():
        yield f"{name}-regressor", converted(regressor.fit(x, quantity(x)), rows, named=True)
    for kind, labels in LABELS.items():
        for name, classifier in {
            "tree": tree.DecisionTreeClassifier(random_state=0),
            "forest": ensemble.RandomForestClassifier(**forest),
            "boosting": ensemble.GradientBoostingClassifier(**boosting),
        }.items():
            case = converted(classifier.fit(x, category(x, labels)), rows)
            if (name, kind) == ("forest", "multiclass"):
                # The converter writes a model that adds the trees' probabilities up.
                for step in case.steps:
                    for label in labels:
                        step.expected["classProbability"][label] *= forest["n_estimators"]
            yield f"{name}-{kind}", case
    yield from _xgboost()
    yield "reference-class", _reference_class()


def _xgboost() -> Iterator[tuple[str, Case]]:
    """With missing values. XGBoost adds in float32."""
    x, rows = table(), table(2 * ROWS)
    x.flat[::7] = rows.flat[::3] = np.nan
    names = [f"f{i}" for i in range(x.shape[1])]
    # The converter assumes this base score, where XGBoost would estimate one.
    settings = {"n_estimators": 6, "max_depth": 4, "base_score": 0.5, "n_jobs": 1, "verbosity": 0}
    fitted = {"regressor": xgboost.XGBRegressor(**settings).fit(x, quantity(x))}
    for kind, labels in LABELS.items():
        classifier = xgboost.XGBClassifier(**settings)
        fitted[kind] = classifier.fit(x, category(x, range(len(labels))))
    for kind, estimator in fitted.items():
        expected = answers(estimator, rows)
        mode = "regressor" if kind == "regressor" else "classifier"
        model = ct.converters.xgboost.convert(estimator, names, "y", mode=mode)
        inputs = [dict(zip(names, row, strict=True)) for row in rows]
        yield (
            f"xgboost-{kind}",
            recorded("XGBoost", model, map(Step, inputs, expected, strict=True), 1e-6),
        )


def _reference_class() -> Case:
    def leaf(node: int, dimension: int, value: float) -> Features:
        addition = {"evaluationIndex": dimension, "evaluationValue": value}
        return {"nodeId": node, "nodeBehavior": "LeafNode", "evaluationInfo": [addition]}

    root = {"nodeBehavior": "BranchOnValueEqual", "trueChildNodeId": 1, "falseChildNodeId": 2}
    labels = ["a", "b", "c"]
    model = spec(
        "treeEnsembleClassifier",
        {"x": int},
        {"y": str, "classProbability": {str}},
        treeEnsemble={
            "nodes": [{**root, "branchFeatureValue": 4}, leaf(1, 0, 2), leaf(2, 1, -3)],
            "numPredictionDimensions": 2,
            "basePredictionValue": [-1, 0.5],
        },
        postEvaluationTransform="Classification_SoftMaxWithZeroClassReference",
        stringClassLabels={"vector": labels},
    )
    return computed(
        model,
        lambda x: classified(labels, softmax([0, 1, 0.5] if x == 4 else [0, -1, -2.5])),
        {"x": 4},
        {"x": 5},
    )
