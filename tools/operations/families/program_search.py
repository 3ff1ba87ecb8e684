"""Finding elements and boxes."""

from typing import Any

import numpy as np

from tools.cases import Array
from tools.operations.harness import Cases, case
from tools.operations.inputs import Input
from tools.samples import integers, uniform


def cases() -> Cases:
    values = [integers(0, 2, 2, 3, 2), np.zeros((2, 3, 2))]
    kinds = [{"x": Input(*(v.astype(t) for v in values))} for t in (np.float32, np.int32, bool)]
    yield case("non_zero", lambda x: np.argwhere(x), each=kinds)

    boxes = [uniform(1, 3, 2, count, 4) for count in (12, 3)]
    scores = [uniform(0, 1, 2, count, 3) for count in (12, 3)]
    settings = [
        {"per_class_suppression": apart, "iou_threshold": overlap, "max_boxes": most}
        for apart in (False, True)
        for overlap, most in ((0.2, 8), (0.4, 2))
    ]
    yield case(
        "non_maximum_suppression",
        suppress,
        boxes=Input(*boxes),
        scores=Input(*scores),
        each=[{**each, "score_threshold": least} for each in settings for least in (0.6, 2.0)],
    )
    yield case(
        "non_maximum_suppression-boxes-last",
        suppress_boxes_last,
        ios=17,
        boxes=Input(boxes[0].swapaxes(1, 2)),
        scores=Input(scores[0].swapaxes(1, 2) - 0.8),
        each=settings,
    )


def overlap_of(first: Array, second: Array) -> Any:
    both = np.stack([first, second])
    centres, halves = both[:, :2], both[:, 2:] / 2
    low, high = (centres - halves).max(0), (centres + halves).min(0)
    shared = (high - low).clip(0).prod()
    return shared / (np.prod(first[2:]) + np.prod(second[2:]) - shared)


def suppress(
    boxes: Array,
    scores: Array,
    iou_threshold: float,
    score_threshold: float,
    max_boxes: int,
    per_class_suppression: bool,
) -> tuple[Array, ...]:
    indices = np.full((len(boxes), max_boxes), -1)
    for row, box, score in zip(indices, boxes, scores, strict=True):
        group = score.argmax(1) * per_class_suppression
        first, *others = np.argsort(-score.max(1))
        kept = [first]
        for i in others:
            overlaps = [overlap_of(box[i], box[k]) for k in kept if group[k] == group[i]]
            if score[i].max() > score_threshold and max(overlaps, default=0) <= iou_threshold:
                kept.append(i)
        row[: len(kept)] = kept[:max_boxes]
    rows = indices[..., None]
    picked = (np.take_along_axis(x, rows, 1) * (rows >= 0) for x in (boxes, scores))
    return *picked, indices, (indices >= 0).sum(1)


def suppress_boxes_last(
    boxes: Array, scores: Array, iou_threshold: float, max_boxes: int, per_class_suppression: bool
) -> tuple[Array, ...]:
    turned = boxes.swapaxes(1, 2), scores.swapaxes(1, 2)
    kept = suppress(*turned, iou_threshold, -np.inf, max_boxes, per_class_suppression)
    return kept[0].swapaxes(1, 2), kept[1].swapaxes(1, 2), kept[2]
