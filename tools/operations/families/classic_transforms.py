"""The stages that prepare features, and those that follow a model."""

from collections.abc import Iterator
from typing import Any

import coremltools as ct
import numpy as np
import torch
from sklearn import feature_extraction, impute, preprocessing
from torchvision import ops

from tools.cases import Array, Case, Features, Step
from tools.operations.classic import answers, computed, converted, recorded, spec, stated, table

NAN = float("nan")


def cases() -> Iterator[tuple[str, Case]]:
    yield from _scikit_learn()
    yield from _encoders()
    yield from _imputers()
    yield from _arrays()
    yield from _suppression()
    yield "recommender", _recommender()


def _scikit_learn() -> Iterator[tuple[str, Case]]:
    x, rows = table(), table(3)
    yield "scaler", converted(preprocessing.StandardScaler().fit(x), rows)
    for norm in ("l1", "l2", "max"):
        # The format divides by the greatest element, and scikit-learn by the greatest magnitude.
        given = np.vstack([abs(rows) if norm == "max" else rows, np.zeros(5)])
        yield f"normalizer-{norm}", converted(preprocessing.Normalizer(norm).fit(x), given)
    for name, marker in {"nan": NAN, "marker": -9}.items():
        imputer = impute.SimpleImputer(missing_values=marker).fit(x)
        yield f"imputer-{name}", converted(imputer, np.where(rows > 0.3, marker, rows))
    codes = np.arange(24).reshape(8, 3) % [2, 5, 4]
    encoder = preprocessing.OneHotEncoder(sparse_output=False, handle_unknown="ignore").fit(codes)
    yield "one-hot", converted(encoder, np.vstack([codes[:3], [1, 9, 0]]))

    words = [{"a": 1.0, "c": 2.0}, {"b": -1.0, "unseen": 3.0}, {}]
    vectorizer = feature_extraction.DictVectorizer(sparse=False).fit([dict.fromkeys("abc", 1)])
    model = ct.converters.sklearn.convert(vectorizer, "x", "y")
    steps = map(Step, ({"x": row} for row in words), answers(vectorizer, words), strict=True)
    yield "dictionary", recorded("scikit-learn", model, steps)


def _unary(kind: str, types: tuple[Any, Any], *pairs: tuple[Any, Any], **fields: Any) -> Case:
    """Each pair is an input, or None to leave it out, and its answer."""
    model = spec(kind, {"x?": types[0]}, {"y": types[1]}, **fields)
    return stated(model, *(({} if x is None else {"x": x}, {"y": y}) for x, y in pairs))


def _encoders() -> Iterator[tuple[str, Case]]:
    colors = {"vector": ["red", "green", "blue"]}
    one_hot = "oneHotEncoder"
    yield "one-hot-text", _unary(one_hot, (str, (3,)), ("blue", [0, 0, 1]), stringCategories=colors)
    yield (
        "one-hot-sparse",
        _unary(
            one_hot,
            (str, {int}),
            ("green", {1: 1}),
            ("pink", {}),
            stringCategories=colors,
            outputSparse=True,
            handleUnknown="IgnoreUnknown",
        ),
    )
    keys = {"vector": [30, 10, 20]}
    yield (
        "dictionary-integers",
        _unary("dictVectorizer", ({int}, {int}), ({20: 4, 30: 5}, {2: 4, 0: 5}), int64ToIndex=keys),
    )
    mapping = "categoricalMapping"
    to_number = {"stringToInt64Map": {"map": {"one": 1, "two": 2}}, "int64Value": -1}
    yield "mapping", _unary(mapping, (str, int), ("two", 2), ("ten", -1), **to_number)
    to_text = {"int64ToStringMap": {"map": {1: "one", 2: "two"}}, "strValue": "?"}
    yield (
        "mapping-sequence",
        _unary(mapping, ([int], [str]), ([2, 9, 1], ["two", "?", "one"]), **to_text),
    )


def _imputers() -> Iterator[tuple[str, Case]]:
    def imputer(type_: Any, *pairs: tuple[Any, Any], **fields: Any) -> Case:
        return _unary("imputer", (type_, type_), *pairs, **fields)

    yield "imputer-double", imputer(float, (1, 1), (NAN, 7), (None, 7), imputedDoubleValue=7)
    yield "imputer-all-alike", imputer((2,), ([NAN, 1], [7, 1]), imputedDoubleValue=7)
    yield "imputer-integer", imputer(int, (3, 3), (0, 7), imputedInt64Value=7, replaceInt64Value=0)
    yield (
        "imputer-text",
        imputer(str, ("a", "a"), ("", "z"), imputedStringValue="z", replaceStringValue=""),
    )
    fillers = {"imputedInt64Array": {"vector": [7, 8]}, "replaceInt64Value": -1}
    yield "imputer-integers", imputer((2,), ([2, -1], [2, 8]), (None, [7, 8]), **fillers)
    yield (
        "imputer-dictionary",
        imputer(
            {str},
            ({"a": 1, "b": NAN, "d": 4}, {"a": 1, "b": 8, "c": 9, "d": 4}),
            imputedStringDictionary={"map": {"a": 7, "b": 8, "c": 9}},
        ),
    )


def _arrays() -> Iterator[tuple[str, Case]]:
    yield "scaler-integer", _unary("scaler", (int, int), (4, 10), shiftValue=[1], scaleValue=[2])
    yield "scaler-alike", _unary("scaler", ((2,), (2,)), ([1, 2], [3, 6]), scaleValue=[3])
    yield (
        "extractor",
        _unary("arrayFeatureExtractor", ((3,), (2,)), ([5, 6, 7], [7, 5]), extractIndex=[2, 0]),
    )
    yield "identity", _unary("identity", ({str}, {str}), ({"a": 1}, {"a": 1}))
    yield (
        "thresholding",
        _unary("classConfidenceThresholding", ((2,), (2, 2)), ([0.1, 0.9], [[0.1, 0.9], [1, 1]])),
    )
    for name, keys in {"vectorizer": 3, "vectorizer-sparse": 200}.items():
        sizes = {"array": 2, "bag": keys, "count": 1}
        model = spec(
            "featureVectorizer",
            {"count": int, "bag": {int}, "array": (2,)},
            {"y": (keys + 3,)},
            inputList=[{"inputColumn": n, "inputDimensions": size} for n, size in sizes.items()],
        )
        given = {"count": 9, "bag": {2: 0.5}, "array": [1, 2]}
        yield name, stated(model, (given, {"y": [1, 2, 0, 0, 0.5, *[0] * (keys - 3), 9]}))


def _suppression() -> Iterator[tuple[str, Case]]:
    generator = np.random.default_rng(0)
    scores = generator.integers(1, 1024, (24, 3)) / 1024
    boxes = generator.integers(16, 48, (24, 4)) / 64
    given = {"scores": scores, "boxes": boxes}
    for name, per_class, rows in (
        ("any-class", False, 0),
        ("per-class", True, 0),
        ("fixed", True, 8),
    ):
        model = spec(
            "nonMaximumSuppression",
            {"scores": (24, 3), "boxes": (24, 4), "iou?": float, "least?": float},
            {"confidence": (rows, 3) if rows else (), "coordinates": ()},
            pickTop={"perClass": per_class},
            iouThreshold=0.3,
            confidenceThreshold=0.6,
            confidenceInputFeatureName="scores",
            coordinatesInputFeatureName="boxes",
            iouThresholdInputFeatureName="iou",
            confidenceThresholdInputFeatureName="least",
            confidenceOutputFeatureName="confidence",
            coordinatesOutputFeatureName="coordinates",
        )
        steps = [
            Step({**given, **changes}, _survivors(scores, boxes, per_class, rows, **changes))
            for changes in ({}, {"iou": 0.55}, {"least": 0.93})
        ]
        yield f"suppression-{name}", recorded("torchvision", model, steps)


def _survivors(
    scores: Array, boxes: Array, per_class: bool, rows: int, iou: float = 0.3, least: float = 0.6
) -> Features:
    corners = ops.box_convert(torch.tensor(boxes), "cxcywh", "xyxy")
    best, classes = torch.tensor(scores).max(dim=1)
    kept = ops.batched_nms(corners, best, classes * per_class, iou)
    kept = kept[best[kept] >= least].numpy()
    count = rows or len(kept)
    return {
        name: np.pad(values[kept], ((0, count), (0, 0)))[:count]
        for name, values in {"confidence": scores, "coordinates": boxes}.items()
    }


def _recommender() -> Case:
    items = ["a", "b", "c", "d", "e"]
    similarity, shifts = table(5, 5), table(1, 5)[0]
    model = spec(
        "itemSimilarityRecommender",
        {"rated": {str}, "count?": int, "only?": [str], "never?": [str]},
        {"items": [str], "scores": {str}},
        itemItemSimilarities=[
            {
                "itemId": i,
                "itemScoreAdjustment": shifts[i],
                "similarItemList": [{"itemId": k, "similarityScore": s} for k, s in enumerate(row)],
            }
            for i, row in enumerate(similarity)
        ],
        itemStringIds={"vector": items},
        itemInputFeatureName="rated",
        numRecommendationsInputFeatureName="count",
        itemRestrictionInputFeatureName="only",
        itemExclusionInputFeatureName="never",
        recommendedItemListOutputFeatureName="items",
        recommendedItemScoreOutputFeatureName="scores",
    )

    def reference(rated: Features, count: int = 5, only: Any = items, never: Any = ()) -> Features:
        terms = [similarity[items.index(i)] * (rating - shifts) for i, rating in rated.items()]
        scores = np.sum(terms, axis=0)
        ranked = sorted(zip(items, scores, strict=True), key=lambda pair: -pair[1])
        best = [pair for pair in ranked if pair[0] in only and pair[0] not in (never or rated)]
        return {"items": [item for item, _ in best[:count]], "scores": dict(best[:count])}

    rated = {"rated": {"a": 4, "d": 1.5}}
    changes: list[Features] = [{}, {"count": 2}, {"only": ["a", "e"]}, {"never": ["b"]}]
    return computed(model, reference, *({**rated, **change} for change in changes))
