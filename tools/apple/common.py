"""What the checks share."""

import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).parents[2]
DECLARATIONS = ROOT / "src/main/objc/declarations"
ARCHITECTURES = ("arm64", "x86_64")
MINIMUM_SYSTEM = "15.0"
CLANG = os.environ.get("CLANG", "clang-22")


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def listed(name: str) -> list[str]:
    """The lines of a file in this folder, less its comments."""
    lines = Path(__file__).with_name(name).read_text().splitlines()
    return [line for line in lines if line and not line.startswith("#")]


@dataclass
class Findings:
    confirmed: set[str] = field(default_factory=set)
    # What no source mentions. That is a mistake too, unless unconfirmed.txt lists it.
    unknown: set[str] = field(default_factory=set)
    wrong: set[str] = field(default_factory=set)

    def compare(self, subject: str, found: object, expected: object) -> None:
        """An expected value of None means that no source knows the subject."""
        if expected is None:
            self.unknown.add(subject)
        elif found == expected:
            self.confirmed.add(subject)
        else:
            self.wrong.add(f"{subject}: expected {expected}, but found {found}")

    def mistakes(self) -> list[str]:
        unlisted = self.unknown - set(listed("unconfirmed.txt"))
        return sorted(self.wrong | {f"{subject}: no source confirms it" for subject in unlisted})
