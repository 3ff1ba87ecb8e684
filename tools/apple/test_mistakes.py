"""Plants one mistake of each kind, which the checks must then report."""

import os
import shutil
import tempfile
import unittest
from collections.abc import Sequence
from pathlib import Path

from tools.apple import declarations, libraries
from tools.apple.common import DECLARATIONS, MINIMUM_SYSTEM, ROOT, Findings, run

FEATURES, MODELS = "CoreML/Features.h", "CoreML/Models.h"
FOUNDATION, VIDEO = "Foundation/Foundation.h", "CoreVideo/CoreVideo.h"
METAL = "Metal/Metal.h"

# A file, its right text, the wrong one, and what the report must say.
DECLARATION_MISTAKES = [
    (FEATURES, "interface MLArrayBatchProvider", "interface MLBatch", "class MLBatch: no source"),
    (FEATURES, "MLSequence : NSObject", "MLSequence : NSValue", "class MLSequence: expected"),
    (FEATURES, "MLState : NSObject", "MLState : NSObject <NSCopying>", "NSCopying by MLState"),
    (FEATURES, "ForStateNamed:", "ForState:", "getMultiArrayForState:handler:]: no source"),
    (FEATURES, ", getter=isUndefined", "", "-[MLFeatureValue undefined]: no source"),
    (FEATURES, "(readonly) MLSequence *", " MLSequence *", "setSequenceValue:]: no source"),
    (MODELS, "- (MLState *)newState", "+ (MLState *)newState", "+[MLModel newState]: no source"),
    (FEATURES, "WithInt64:(int64_t)", "WithInt64:(int)", "featureValueWithInt64:]: expected"),
    (FEATURES, "double doubleValue", "float doubleValue", "doubleValue]: expected"),
    (FEATURES, "NSSet<NSString *> *feature", "NSArray *feature", "featureNames]: expected"),
    (FEATURES, "bytes, NSInteger size))", "bytes))", "getBytesWithHandler:]: expected"),
    (FEATURES, "Float16 = 65552", "Float16 = 65553", "Float16: expected 65552"),
    (MODELS, "MLComputeUnitsAll =", "MLComputeUnitsAny =", "MLComputeUnitsAny: no source"),
    (MODELS, "MLComputeUnits : NSInteger", "MLComputeUnits : int", "enum MLComputeUnits: expected"),
    (FOUNDATION, "NSUInteger location", "int location", "rangeValue]: expected"),
    (FOUNDATION, "NSUnderlyingErrorKey", "NSCauseKey", "constant NSCauseKey: no source"),
    (
        FOUNDATION,
        "UTF8String:(const char *)bytes",
        "UTF8String:(const char *)bytes, ...",
        "variadic",
    ),
    (FOUNDATION, "NSUnderlyingErrorKey", "NSCalendarIdentifierDangi", "needs macOS 26.0"),
    (
        VIDEO,
        "uint64_t CVPixelBufferLock",
        "uint32_t CVPixelBufferLock",
        "LockBaseAddress: expected",
    ),
    (VIDEO, "size_t CVPixelBufferGetWidth", "int CVPixelBufferGetWidth", "GetWidth: expected"),
    (METAL, "NSUInteger width, height", "int width, height", "threadsPerThreadgroup:]: expected"),
]


class MistakesTest(unittest.TestCase):
    def setUp(self) -> None:
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def copy(self, folder: Path, *edits: tuple[str, str, str]) -> Path:
        copy = Path(shutil.copytree(folder, self.scratch / folder.name, dirs_exist_ok=True))
        for name, right, wrong in edits:
            text = (copy / name).read_text()
            self.assertIn(right, text)
            (copy / name).write_text(text.replace(right, wrong, 1))
        return copy

    def link(self, *flags: str, edits: Sequence[tuple[str, str, str]] = ()) -> Path:
        """Links the objects that Maven's build left."""
        stubs = self.copy(ROOT / "src/main/macos/stubs", *edits).glob("*.tbd")
        objects = (ROOT / "target/native/objects/macosx-arm64/CoreMlBridge").glob("*.o")
        system = ("-platform_version", "macos", MINIMUM_SYSTEM, MINIMUM_SYSTEM)
        file = self.scratch / "libjniCoreMlBridge.dylib"
        linker = os.environ.get("LD64", "ld64.lld-22")
        run(linker, "-dylib", "-arch", "arm64", *system, *flags, "-o", file, *objects, *stubs)
        return file

    def report(self, file: Path, arch: str = "arm64") -> str:
        findings = Findings()
        libraries.check(file, arch, findings)
        return "\n".join(findings.mistakes())

    def test_each_mistaken_declaration(self) -> None:
        for name, right, wrong, words in DECLARATION_MISTAKES:
            with self.subTest(words):
                findings = Findings()
                declarations.check(self.copy(DECLARATIONS, (name, right, wrong)), "arm64", findings)
                self.assertIn(words, "\n".join(findings.mistakes()))

    def test_a_library_without_a_mistake_passes(self) -> None:
        self.assertEqual(self.report(self.link()), "")

    def test_another_architecture(self) -> None:
        self.assertIn("architecture: expected", self.report(self.link(), "x86_64"))

    def test_a_later_minimum_system(self) -> None:
        file = self.link("-platform_version", "macos", "26.0", "26.0")
        self.assertIn("minimum system: expected", self.report(file))

    def test_no_signature(self) -> None:
        self.assertIn("found missing", self.report(self.link("-no_adhoc_codesign")))

    def test_a_change_after_signing(self) -> None:
        file = self.link()
        file.write_bytes(file.read_bytes().replace(b"Native memory", b"native memory"))
        self.assertIn("found stale", self.report(file))

    def test_hidden_jni_entries(self) -> None:
        hidden = ("-unexported_symbol", "*1model_1new", "-unexported_symbol", "_JNI_OnLoad")
        self.assertRegex(self.report(self.link(*hidden)), "(?s)JNI_OnLoad: .*1model_1new: ")

    def test_a_flat_namespace(self) -> None:
        self.assertIn("two-level namespace", self.report(self.link("-flat_namespace")))

    def test_one_import_left_to_a_flat_lookup(self) -> None:
        file = self.link("-U", "_malloc", edits=[("libSystem.tbd", "_malloc,", "")])
        self.assertIn("_malloc: it is looked up in the flat", self.report(file))

    def test_a_class_from_the_wrong_library(self) -> None:
        moved = [("CoreFoundation.tbd", "NSArray,", ""), ("Foundation.tbd", "NSN", "NSArray, NSN")]
        self.assertIn("NSArray from Foundation: expected", self.report(self.link(edits=moved)))

    def test_a_library_at_the_wrong_path(self) -> None:
        file = self.link(edits=[("Foundation.tbd", "Versions/C", "Versions/A")])
        self.assertIn("NSString from Foundation: expected", self.report(file))

    def test_an_import_that_no_source_knows(self) -> None:
        file = self.link("-u", "_invented", edits=[("libSystem.tbd", "_free", "_free, _invented")])
        self.assertIn("_invented from libSystem.B.dylib: no source", self.report(file))
