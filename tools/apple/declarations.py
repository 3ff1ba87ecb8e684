"""Compares our declarations of Apple's frameworks with metadata generated from the SDK."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tools.apple import sources
from tools.apple.common import CLANG, MINIMUM_SYSTEM, Findings, run
from tools.apple.spelling import Types, plain

type Node = dict[str, Any]


def parse(folder: Path, arch: str) -> list[Node]:
    headers = [f"--include={header}" for header in sorted(folder.glob("*/*.h"))]
    language = ("-xobjective-c", "-fobjc-arc", f"--target={arch}-apple-macos{MINIMUM_SYSTEM}")
    dump = ("-fsyntax-only", "-Xclang", "-ast-dump=json")
    tree = run(CLANG, *language, "-nostdlibinc", f"-I{folder}", *headers, *dump, "/dev/null")
    return [node for node in json.loads(tree)["inner"] if not node.get("isImplicit")]


def children(node: Node, kind: str) -> list[Node]:
    return [child for child in node.get("inner", []) if child.get("kind") == kind]


def descendants(node: Node) -> Iterator[Node]:
    for child in node.get("inner", []):
        yield child
        yield from descendants(child)


def type_of(node: Node) -> str:
    return node["type"]["qualType"]


def read_types(nodes: list[Node]) -> Types:
    types = Types()
    fields: list[str] = []
    for node in nodes:
        if node["kind"] == "RecordDecl":
            fields = [type_of(field) for field in children(node, "FieldDecl")]
            types.structures[node.get("name", "")] = fields
        elif node["kind"] == "EnumDecl" and "name" in node:
            types.aliases[f"enum {node['name']}"] = node["fixedUnderlyingType"]["qualType"]
        elif node["kind"] == "TypedefDecl":
            types.aliases[node["name"]] = type_of(node)
            # A structure without a tag comes just before the typedef that names it.
            if type_of(node) == f"struct {node['name']}":
                types.structures.setdefault(node["name"], fields)
    return types


def version(text: str) -> tuple[int, ...]:
    return tuple(map(int, text.split(".")))


class Comparison:
    def __init__(self, nodes: list[Node], sdk: Node, findings: Findings) -> None:
        self.types = read_types(nodes)
        self.sdk = sdk
        self.findings = findings

    def declaration(self, node: Node) -> None:
        name = node.get("name", "")
        match node["kind"]:
            case "ObjCInterfaceDecl" if node["super"].get("name") or "inner" in node:
                self.interface(node)
            case "ObjCProtocolDecl":
                theirs = self.sdk["formal_protocols"].get(name)
                self.findings.compare(f"protocol {name}", True, theirs and True)
                self.members(node, theirs, f"<{name}>")
            case "ObjCCategoryDecl":
                owner = node["interface"]["name"]
                self.members(node, self.sdk["classes"].get(owner), owner)
            case "EnumDecl":
                self.enumeration(node)
            case "FunctionDecl":
                result = type_of(node).partition("(")[0]
                self.signature(f"function {name}", node, result, self.sdk["functions"].get(name))
            case "VarDecl":
                theirs = self.sdk["externs"].get(name)
                self.typed(f"constant {name}", [type_of(node)], theirs and [theirs])
                self.availability(f"constant {name}", theirs or {})

    def interface(self, node: Node) -> None:
        name = node["name"]
        theirs = self.sdk["classes"].get(name)
        parent = node["super"].get("name", "")
        self.findings.compare(f"class {name}", parent, theirs and (theirs.get("super") or ""))
        self.members(node, theirs, name)

    def lineage(self, owner: Node | None) -> Iterator[Node]:
        """A class or protocol, then everything that it inherits from."""
        if owner:
            yield owner
            for protocol in adopted(owner):
                yield from self.lineage(self.sdk["formal_protocols"].get(protocol))
            yield from self.lineage(self.sdk["classes"].get(owner.get("super")))

    def members(self, node: Node, theirs: Node | None, owner: str) -> None:
        lineage = list(self.lineage(theirs))
        protocols = {protocol for ancestor in lineage for protocol in adopted(ancestor)}
        for protocol in (reference["name"] for reference in node.get("protocols", [])):
            subject = f"adoption of {protocol} by {owner}"
            self.findings.compare(subject, True, protocol in protocols or None)
        methods = {
            ("+" if method["class_method"] else "-", method["selector"]): method
            for ancestor in reversed(lineage)
            for method in ancestor["methods"]
        }
        # clang lists each property's accessors among the methods.
        for method in children(node, "ObjCMethodDecl"):
            sign, selector = "-" if method["instance"] else "+", method["name"]
            subject = f"method {sign}[{owner} {selector}]"
            result = method["returnType"]["qualType"]
            self.signature(subject, method, result, methods.get((sign, selector)))

    def signature(self, subject: str, node: Node, result: str, theirs: Node | None) -> None:
        ours = [result, *map(type_of, children(node, "ParmVarDecl"))]
        # The metadata gives a function of "(void)" one argument, of that type.
        arguments = [value for value in (theirs or {}).get("args", []) if value["typestr"] != "v"]
        self.typed(subject, ours, [theirs["retval"], *arguments] if theirs else None)
        if theirs:
            variadic = node.get("variadic", False)
            self.findings.compare(subject, f"{variadic=}", f"variadic={'variadic' in theirs}")
            self.availability(subject, theirs)

    def typed(self, subject: str, ours: list[str], theirs: list[Node] | None) -> None:
        """Encodings catch a wrong typedef, and spellings a wrong class or block."""
        if theirs is None:
            self.findings.unknown.add(subject)
            return
        # The metadata has "?" for a generic class's parameter.
        encodings = [re.sub(r"(?<!@)\?", "@", value["typestr"]) for value in theirs]
        self.findings.compare(subject, list(map(self.types.encode, ours)), encodings)
        for spelling, value in zip(ours, theirs, strict=False):
            if "type_name" in value:
                expected = re.sub(r"\w+", self.without_string_alias, value["type_name"])
                self.findings.compare(subject, plain(spelling), plain(expected))

    def without_string_alias(self, name: re.Match[str]) -> str:
        return "NSString *" if self.sdk["typedefs"].get(name[0]) == "NSString *" else name[0]

    def availability(self, subject: str, theirs: Node) -> None:
        introduced = theirs.get("introduced", MINIMUM_SYSTEM)
        if version(introduced) > version(MINIMUM_SYSTEM):
            self.findings.wrong.add(f"{subject}: it needs macOS {introduced}")

    def enumeration(self, node: Node) -> None:
        if name := node.get("name"):
            expected = self.sdk["enum_type"].get(name, {}).get("type")
            self.findings.compare(f"enum {name}", self.types.encode(f"enum {name}"), expected)
        value = -1
        for constant in children(node, "EnumConstantDecl"):
            written = (int(part["value"]) for part in descendants(constant) if "value" in part)
            value = next(written, value + 1)
            expected = self.sdk["enum"].get(constant["name"], {}).get("value")
            self.findings.compare(f"value {constant['name']}", value, expected)


def adopted(owner: Node) -> list[str]:
    return owner.get("protocols", []) + owner.get("implements", [])


def check(folder: Path, arch: str, findings: Findings) -> None:
    nodes = parse(folder, arch)
    comparison = Comparison(nodes, sources.metadata(arch), findings)
    for node in nodes:
        comparison.declaration(node)
