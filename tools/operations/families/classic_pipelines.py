"""Pipelines: nested, and mixed with networks and programs."""

from collections.abc import Iterator
from typing import Any

import coremltools as ct
import numpy as np
from coremltools.converters.mil import Builder
from coremltools.models.neural_network import NeuralNetworkBuilder
from sklearn import ensemble, feature_extraction, impute, linear_model, preprocessing, svm
from sklearn.pipeline import make_pipeline

from tools.cases import Case, Step
from tools.operations.classic import (
    ROWS,
    answers,
    category,
    computed,
    converted,
    quantity,
    recorded,
    spec,
    stated,
    table,
)


def cases() -> Iterator[tuple[str, Case]]:
    yield from _scikit_learn()
    yield "renamed-classes", _renamed_classes()
    yield "mixed", _mixed()


def _scikit_learn() -> Iterator[tuple[str, Case]]:
    x, rows = table(40), table(ROWS)
    x.flat[::7] = rows.flat[::6] = np.nan
    cleaned = make_pipeline(impute.SimpleImputer(), preprocessing.StandardScaler(), svm.SVR())
    yield "cleaned", converted(cleaned.fit(x, quantity(x)), rows, named=True)

    codes = np.arange(120).reshape(40, 3) % [2, 5, 7]
    encoded = make_pipeline(
        preprocessing.OneHotEncoder(), ensemble.RandomForestRegressor(3, random_state=0)
    )
    yield "encoded", converted(encoded.fit(codes, quantity(x)), codes[:ROWS])

    bags = [{f"w{(7 * i + j * j) % 150}": 1.0 + j for j in range(6)} for i in range(40)]
    for name, classifier in {
        "linear": linear_model.LogisticRegression(multi_class="ovr"),
        "tree": ensemble.GradientBoostingClassifier(n_estimators=3, random_state=0),
    }.items():
        words = make_pipeline(feature_extraction.DictVectorizer(), classifier)
        words.fit(bags, category(x, ["a", "b", "c"]))
        model = ct.converters.sklearn.convert(words, "x", "y")
        steps = map(
            Step, ({"x": bag} for bag in bags[:ROWS]), answers(words, bags[:ROWS]), strict=True
        )
        yield f"words-{name}", recorded("scikit-learn", model, steps)


def _renamed_classes() -> Case:
    sign = spec(
        "glmClassifier",
        {"x": float},
        {"y": int},
        weights=[{"value": [1]}],
        offset=[0],
        int64ClassLabels={"vector": [0, 1]},
    )
    names = spec(
        "categoricalMapping", {"y": int}, {"y": str}, int64ToStringMap={"map": {0: "lo", 1: "hi"}}
    )
    model = spec("pipelineClassifier", {"x": float}, {"y": str}, pipeline={"models": [sign, names]})
    return stated(model, ({"x": -2}, {"y": "lo"}), ({"x": 2}, {"y": "hi"}))


def _mixed() -> Case:
    """Each boundary changes the type or the shape, and the last part reads the first input."""
    scaler = spec("scaler", {"x": (4,)}, {"scaled": (4,)}, shiftValue=[1], scaleValue=[0.5])

    @Builder.program(input_specs=[Builder.TensorSpec(shape=(1, 4))])
    def program(scaled: Any) -> Any:
        return Builder.square(x=scaled, name="squared")

    squares = ct.convert(program, compute_precision=ct.precision.FLOAT32, skip_model_load=True)
    array = ct.models.datatypes.Array(4)
    network = NeuralNetworkBuilder([("squared", array)], [("shifted", array)])
    network.add_activation("shift", "LINEAR", "squared", "shifted", [2, -1])
    weights = table(1, 8)[0]
    linear = spec(
        "glmRegressor",
        {"shifted": (4,), "x": (4,)},
        {"y": float},
        weights=[{"value": weights}],
        offset=[0],
    )
    inner = spec(
        "pipeline", {"scaled": (4,)}, {"shifted": (4,)}, models=[squares.get_spec(), network.spec]
    )
    for part in inner.pipeline.models:
        part.description.ClearField("metadata")
    return computed(
        spec("pipeline", {"x": (4,)}, {"y": float, "scaled": (4,)}, models=[scaler, inner, linear]),
        lambda x: {"y": weights @ np.hstack([(x + 1) ** 2 / 2 - 1, x]), "scaled": (x + 1) / 2},
        *({"x": row} for row in table(3, 4)),
    )
