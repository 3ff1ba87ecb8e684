"""A case: one model, with inputs and the answers that an independent implementation gave."""

import json
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tools.saving import save

type Array = NDArray[Any]
type Features = Mapping[str, Any]


@dataclass(frozen=True)
class Step:
    inputs: Features
    expected: Features


@dataclass(frozen=True)
class Case:
    """`source` says where the model and its answers come from."""

    source: str
    model: Any
    steps: Sequence[Step]
    atol: float = 1e-5
    rtol: float = 1e-4
    model_file: str = "model.mlpackage"

    def write(self, folder: Path) -> None:
        """Replaces `folder` with this case, in the layout that `coreml4j verify` reads."""
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        settings = {"source": self.source, "atol": self.atol, "rtol": self.rtol, "shape": "exact"}
        _write_json(settings, folder / "case.json")
        save(self.model, folder / self.model_file)
        for number, step in enumerate(self.steps):
            _write_features(step.inputs, folder / f"inputs-{number}")
            _write_features(step.expected, folder / f"expected-{number}")


def _write_features(features: Features, stem: Path) -> None:
    """NumPy's format holds only arrays, so labels and dictionaries need JSON."""
    if features and all(isinstance(value, np.ndarray | np.generic) for value in features.values()):
        arrays: dict[str, Any] = {name: np.asarray(v, order="C") for name, v in features.items()}
        np.savez(stem.with_suffix(".npz"), **arrays)
    else:
        _write_json(features, stem.with_suffix(".json"))


def _write_json(value: Features, path: Path) -> None:
    path.write_text(json.dumps(value, indent=2, default=lambda array: array.tolist()) + "\n")
