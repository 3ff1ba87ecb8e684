"""Reads Mach-O files, mostly through LLVM's tools."""

import hashlib
import re
import struct
from pathlib import Path

from tools.apple.common import run

NM = "llvm-nm-22"
OBJDUMP = "llvm-objdump-22"
FLAT = "the flat namespace"
CODE_DIRECTORY = b"\xfa\xde\x0c\x02"


def imports(file: Path) -> set[tuple[str, str]]:
    """Each imported symbol with the path of its library, in every architecture of the file."""
    used = re.findall(r"^\t(\S+)", run(OBJDUMP, "-m", "--dylibs-used", "--arch=all", file), re.M)
    paths = {Path(path).name.split(".")[0]: path for path in used}
    undefined = run(NM, "-m", "-u", "--arch=all", file)
    symbols = re.findall(r"external (\S+)(?: \(from (\S+)\))?", undefined)
    return {(symbol, paths.get(library, FLAT)) for symbol, library in symbols}


def exports(file: Path) -> set[str]:
    """What dlsym can find."""
    return set(re.findall(r"^0x\w+ +(\S+)", run(OBJDUMP, "-m", "--exports-trie", file), re.M))


def headers(file: Path) -> str:
    return run(OBJDUMP, "-m", "--private-headers", file)


def signature(file: Path) -> str:
    """Hashes the file's pages as the kernel does, and returns "valid", "stale" or "missing"."""
    command = re.search(r"LC_CODE_SIGNATURE\s+cmdsize \d+\s+dataoff (\d+)", headers(file))
    if not command:
        return "missing"
    contents, end = file.read_bytes(), int(command[1])
    directory = contents[contents.index(CODE_DIRECTORY, end) :]
    first_hash, pages, limit, page_bits = struct.unpack_from(">16xI8xII3xB", directory)
    code, size = contents[:end], 1 << page_bits
    hashes = b"".join(hashlib.sha256(code[at : at + size]).digest() for at in range(0, end, size))
    signed = directory[first_hash : first_hash + pages * hashlib.sha256().digest_size]
    return "valid" if limit == end and hashes == signed else "stale"
