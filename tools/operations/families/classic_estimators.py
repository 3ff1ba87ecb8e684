"""Linear models, support vector machines and nearest neighbours."""

from collections.abc import Iterator
from typing import Any

import coremltools as ct
import numpy as np
from scipy.special import expit, ndtr, softmax
from sklearn import linear_model, neighbors, svm

from tools.cases import Array, Case, Step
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
    stated,
    table,
)

LABELS: dict[str, list[Any]] = {"binary": [-1, 5], "multiclass": ["a", "b", "c", "d"]}


def cases() -> Iterator[tuple[str, Case]]:
    yield from _linear()
    yield from _links()
    yield from _support_vectors()
    yield from _neighbors()


def _linear() -> Iterator[tuple[str, Case]]:
    x, rows = table(), table(ROWS)
    regressor = linear_model.LinearRegression().fit(x, quantity(x))
    yield "linear-regressor", converted(regressor, rows, named=True)
    for kind, labels in LABELS.items():
        logistic = linear_model.LogisticRegression(multi_class="ovr").fit(x, category(x, labels))
        yield f"logistic-{kind}", converted(logistic, rows)
    logistic = linear_model.LogisticRegression(multi_class="ovr").fit(x, category(x, range(40)))
    yield "logistic-many-classes", converted(logistic, rows[:2])
    machine = svm.LinearSVC(random_state=0).fit(x, category(x, LABELS["multiclass"]))
    yield "linear-svc-far-from-the-data", converted(machine, rows * 1e4)


def _links() -> Iterator[tuple[str, Case]]:
    """What no converter writes."""
    weights, offsets = table(2, 5), np.array([0.5, -1])
    inputs = [{"x": row} for row in table(ROWS) * 2]

    def model(kind: str, outputs: Any, count: int, **fields: Any) -> Any:
        rows = [{"value": row} for row in weights[:count]]
        return spec(kind, {"x": (5,)}, outputs, weights=rows, offset=offsets[:count], **fields)

    def score(x: Array) -> Array:
        return weights @ x + offsets

    for name, link in {"Logit": expit, "Probit": ndtr}.items():
        regressor = model("glmRegressor", {"y": (2,)}, 2, postEvaluationTransform=name)
        steps = [Step(given, {"y": link(score(given["x"]))}) for given in inputs]
        yield f"{name.lower()}-regressor", recorded("SciPy", regressor, steps, 1e-14)
    outputs = {"y": int, "classProbability": {int}}
    labels = {"vector": [4, 2]}
    yield (
        "probit-classifier",
        computed(
            model("glmClassifier", outputs, 1, postEvaluationTransform=1, int64ClassLabels=labels),
            lambda x: classified([4, 2], ndtr(score(x)[0] * np.array([-1, 1]))),
            *inputs,
        ),
    )
    yield (
        "reference-class",
        computed(
            model("glmClassifier", outputs, 2, int64ClassLabels={"vector": [4, 2, 9]}),
            lambda x: classified([4, 2, 9], softmax([0, *score(x)])),
            *inputs,
        ),
    )


def _support_vectors() -> Iterator[tuple[str, Case]]:
    x, rows = table(48), table(ROWS)
    for kernel in ("linear", "rbf", "poly", "sigmoid"):
        regressor = svm.SVR(kernel=kernel, coef0=0.5).fit(x, quantity(x))
        yield f"svr-{kernel}", converted(regressor, rows)
    yield "svr-few-vectors", converted(svm.SVR().fit(x[:9], quantity(x[:9])), rows)
    for kernel in ("rbf", "poly"):
        thinned = np.where(abs(x) > 0.7, x, 0) * [1, 1, 1, 1, 0]
        regressor = svm.SVR(kernel=kernel).fit(thinned, quantity(x))
        yield f"svr-sparse-{kernel}", _sparse(regressor, rows)
    # For two classes scikit-learn iterates towards what Core ML computes directly.
    for (kind, labels), atol in zip(LABELS.items(), (5e-3, 1e-9), strict=True):
        yield f"svc-{kind}", converted(svm.SVC().fit(x, category(x, labels)), rows)
        machine = svm.NuSVC(probability=True, random_state=0).fit(x, category(x, labels))
        yield f"svc-probabilities-{kind}", converted(machine, rows, atol=atol)


def _sparse(regressor: Any, rows: Array) -> Case:
    """As LIBSVM's converter writes them: without zeros, and counted from one."""
    case = converted(regressor, rows)
    model = case.model.get_spec()
    machine = model.supportVectorRegressor
    for vector in regressor.support_vectors_:
        nodes = [{"index": i + 1, "value": value} for i, value in enumerate(vector) if value]
        machine.sparseSupportVectors.vectors.add(nodes=nodes)
    return recorded(case.source, model, case.steps)


def _neighbors() -> Iterator[tuple[str, Case]]:
    x = table(60)
    fitted = neighbors.KNeighborsClassifier(4, algorithm="kd_tree")
    fitted.fit(x, category(x, range(4)))
    yield (
        "neighbors-uniform",
        _neighbors_case(fitted, ct.converters.sklearn.convert(fitted, "x", "y")),
    )

    # The converter refuses weights, so the builder writes these.
    x, labels = table(20), category(table(20), LABELS["binary"])
    fitted = neighbors.KNeighborsClassifier(4, weights="distance", metric="sqeuclidean")
    builder = ct.models.nearest_neighbors.KNearestNeighborsClassifierBuilder
    weighted = builder("x", "y", 5, 0, number_of_neighbors=4, weighting_scheme="inverse_distance")
    weighted.add_samples(x.tolist(), labels.tolist())
    yield (
        "neighbors-distance",
        _neighbors_case(fitted.fit(x, labels), ct.models.MLModel(weighted.spec)),
    )

    answer = {"y": "none", "yProbs": {"none": 1}}
    yield "neighbors-untrained", stated(builder("x", "y", 2, "none").spec, ({"x": [1, 2]}, answer))


def _neighbors_case(fitted: Any, model: Any) -> Case:
    """The last row is one of the samples, at no distance."""
    rows = np.vstack([table(ROWS), table(fitted.n_samples_fit_)[:1]])
    name = model.get_spec().description.predictedProbabilitiesName
    expected = [
        {"y": answer["y"], **({name: answer["classProbability"]} if name else {})}
        for answer in answers(fitted, rows)
    ]
    return recorded(
        "scikit-learn", model, map(Step, ({"x": row} for row in rows), expected, strict=True)
    )
