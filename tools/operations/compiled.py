"""Writes .mlmodelc folders around programs whose text was written by hand."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tools.cases import Array

_ALIGNMENT = 64
_BLOB_TYPES = {"float16": 1, "float32": 2, "uint8": 3, "int8": 4}


@dataclass(frozen=True)
class Compiled:
    """`spec` gives the type and the description. The only weight's offset is 64."""

    spec: Any
    text: str = ""
    weight: Array | None = None
    parts: Sequence[Compiled] = ()

    def save(self, path: str) -> None:
        folder = Path(path)
        folder.mkdir()
        (folder / "coremldata.bin").write_bytes(self._header())
        if self.text:
            (folder / "model.mil").write_text(self.text)
        if self.weight is not None:
            (folder / "weights").mkdir()
            (folder / "weights" / "weight.bin").write_bytes(_weight_file(self.weight))
        for number, part in enumerate(self.parts):
            part.save(str(folder / f"model{number}"))

    def _header(self) -> bytes:
        kind = self.spec.DESCRIPTOR.fields_by_name[self.spec.WhichOneof("Type")].number
        return (
            struct.pack("<I24x", kind)
            + _counted(b"generic")
            + struct.pack("<Q16x", self.spec.specificationVersion)
            + _counted(b"")
            + _counted(self.spec.description.SerializeToString(deterministic=True))
            + struct.pack("<Q", len(self.parts))
        )


def _counted(data: bytes) -> bytes:
    return struct.pack("<Q", len(data)) + data


def _weight_file(weight: Array) -> bytes:
    record = struct.pack(
        "<IIQQ", 0xDEADBEEF, _BLOB_TYPES[weight.dtype.name], weight.nbytes, 2 * _ALIGNMENT
    )
    heads = (struct.pack("<II", 1, 2), record)
    return b"".join(head.ljust(_ALIGNMENT, b"\0") for head in heads) + weight.tobytes()
