"""Builds cases of the models that are neither networks nor programs."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import coremltools as ct
import numpy as np

from tools.cases import Array, Case, Features, Step

ROWS = 8
type Types = Mapping[str, Any]


def table(rows: int = 120, columns: int = 5) -> Array:
    """Values that float32 holds exactly, since the tree libraries round their inputs to it."""
    return np.round(np.random.default_rng(rows + columns).normal(size=(rows, columns)) * 64) / 64


def quantity(x: Array) -> Array:
    filled = np.nan_to_num(x, nan=2.0)
    wave = np.sin(3 * filled[:, -1])
    return filled[:, 0] - filled[:, 1] * filled[:, 2] + wave


def category(x: Array, labels: Sequence[Any]) -> Array:
    """Classes of equal size."""
    ranks = quantity(x).argsort().argsort()
    return np.array(labels)[ranks * len(labels) // len(x)]


def recorded(source: str, model: Any, steps: Iterable[Step], atol: float = 1e-9) -> Case:
    """Takes an MLModel or a specification."""
    wrapped = model if isinstance(model, ct.models.MLModel) else ct.models.MLModel(model)
    plain = [Step(_plain(step.inputs), _plain(step.expected)) for step in steps]
    return Case(source, wrapped, plain, atol=atol, rtol=0, model_file="model.mlmodel")


def _plain(value: Any) -> Any:
    """JSON has no NaN, so a case spells it as a string."""
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, Mapping):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return "NaN" if isinstance(value, float) and math.isnan(value) else value


def answers(estimator: Any, rows: Any) -> list[Features]:
    """What a fitted scikit-learn estimator says, under the names that `converted` gives."""
    if not hasattr(estimator, "predict"):
        return [{"y": row} for row in estimator.transform(rows)]
    if not hasattr(estimator, "predict_proba"):
        return [{"y": y} for y in estimator.predict(rows)]
    return [classified(estimator.classes_, row) for row in estimator.predict_proba(rows)]


def classified(labels: Any, probabilities: Array) -> Features:
    return {
        "y": labels[probabilities.argmax()],
        "classProbability": dict(zip(labels, probabilities, strict=True)),
    }


def converted(estimator: Any, rows: Array, named: bool = False, atol: float = 1e-9) -> Case:
    """With `named`, each column is an input of its own, which adds a feature vectoriser."""
    names = [f"x{i}" for i in range(rows.shape[1])]
    features = names if named else [("x", ct.models.datatypes.Array(len(names)))]
    model = ct.converters.sklearn.convert(estimator, features, "y")
    inputs = [dict(zip(names, row, strict=True)) if named else {"x": row} for row in rows]
    return recorded(
        "scikit-learn", model, map(Step, inputs, answers(estimator, rows), strict=True), atol
    )


def spec(kind: str, inputs: Types, outputs: Types, **fields: Any) -> Any:
    """A model of one type. A name that ends in "?" is optional; see `_feature_type` for types."""
    model = ct.proto.Model_pb2.Model(specificationVersion=8, **{kind: fields})
    for features, types in ((model.description.input, inputs), (model.description.output, outputs)):
        for name, declared in types.items():
            type_ = {**_feature_type(declared), "isOptional": name.endswith("?")}
            features.add(name=name.removesuffix("?"), type=type_)
    if kind.endswith(("Classifier", "Regressor")):
        model.description.predictedFeatureName = next(iter(outputs))
    if "classProbability" in outputs:
        model.description.predictedProbabilitiesName = "classProbability"
    return model


def _feature_type(declared: Any) -> dict[str, Any]:
    """float, int or str; {str} for a dictionary; [str] for a sequence; a shape; or the fields."""
    scalars = {float: "double", int: "int64", str: "string"}
    if isinstance(declared, dict):
        return {"multiArrayType": declared}
    if isinstance(declared, tuple):
        return {"multiArrayType": {"shape": declared, "dataType": "DOUBLE"}}
    if isinstance(declared, set):
        return {"dictionaryType": {f"{scalars[next(iter(declared))]}KeyType": {}}}
    if isinstance(declared, list):
        return {"sequenceType": {f"{scalars[declared[0]]}Type": {}}}
    return {f"{scalars[declared]}Type": {}}


def computed(model: Any, reference: Callable[..., Features], *inputs: Features) -> Case:
    """The reference takes a step's inputs as keywords."""
    return recorded("NumPy", model, (Step(given, reference(**given)) for given in inputs))


def stated(model: Any, *steps: tuple[Features, Features]) -> Case:
    """For answers that the format's description of the model gives directly."""
    return recorded("Worked out from the specification", model, (Step(*step) for step in steps))
