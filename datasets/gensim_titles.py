#!/usr/bin/env python3
"""Get the titles out of the *.metadata.cpickle that gensim's make_wiki writes, for --titles.

The pickle is a dictionary of row: (page id, title). Loading a pickle can run any code, so this only
lists its opcodes, follows those that build plain data, and refuses all others.
"""

import argparse
import bz2
import gzip
import pickletools
import sys
import zlib
from pathlib import Path

CONSTANTS = {
    *("INT", "BININT", "BININT1", "BININT2", "LONG", "LONG1"),
    *("UNICODE", "BINUNICODE", "SHORT_BINUNICODE", "BINUNICODE8"),
}
BYTE_STRINGS = {"STRING", "BINSTRING", "SHORT_BINSTRING"}  # From Python 2.
TUPLES = {"TUPLE1": 1, "TUPLE2": 2, "TUPLE3": 3}


class PlainData:
    """The part of the pickle machine that builds dictionaries, tuples, strings and integers."""

    def __init__(self) -> None:
        self.stack: list[object] = []
        self.marks: list[int] = []
        self.memo: dict[object, object] = {}

    def pop_from(self, start: int) -> list[object]:
        items = self.stack[start:]
        del self.stack[start:]
        return items

    def set_items(self, items: list[object]) -> None:
        target = self.stack[-1]
        if not isinstance(target, dict):
            raise TypeError("items are set on something that is not a dictionary")
        target.update(zip(items[::2], items[1::2], strict=True))

    def step(self, name: str, argument: object) -> None:
        if name in CONSTANTS:
            self.stack.append(argument)
        elif name in BYTE_STRINGS:
            self.stack.append(str(argument).encode("latin-1").decode("utf-8"))
        elif name in TUPLES:
            self.stack.append(tuple(self.pop_from(-TUPLES[name])))
        elif name == "TUPLE":
            self.stack.append(tuple(self.pop_from(self.marks.pop())))
        elif name == "MARK":
            self.marks.append(len(self.stack))
        elif name in ("EMPTY_DICT", "DICT"):
            items = self.pop_from(self.marks.pop()) if name == "DICT" else []
            self.stack.append({})
            self.set_items(items)
        elif name in ("SETITEM", "SETITEMS"):
            self.set_items(self.pop_from(-2 if name == "SETITEM" else self.marks.pop()))
        elif name in ("MEMOIZE", "PUT", "BINPUT", "LONG_BINPUT"):
            self.memo[len(self.memo) if name == "MEMOIZE" else argument] = self.stack[-1]
        elif name in ("GET", "BINGET", "LONG_BINGET"):
            self.stack.append(self.memo[argument])
        elif name not in ("PROTO", "FRAME", "STOP"):
            raise ValueError(f"it holds the opcode {name}, which plain data does not need")


def read_titles(path: Path) -> list[str]:
    data = path.read_bytes()
    if data.startswith(b"\x1f\x8b"):
        data = gzip.decompress(data)
    elif data.startswith(b"BZh"):
        data = bz2.decompress(data)
    machine = PlainData()
    for opcode, argument, _ in pickletools.genops(data):
        machine.step(opcode.name, argument)
    pages = machine.stack.pop()
    if not isinstance(pages, dict):
        raise TypeError("it is not a dictionary")
    titles = []
    for row in range(len(pages)):
        page = pages.get(row)
        if not (isinstance(page, tuple) and page and isinstance(page[-1], str)):
            raise TypeError(f"row {row} has no title")
        titles.append(" ".join(page[-1].split()))
    return titles


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pickle", type=Path)
    parser.add_argument("-o", "--output", type=Path, help="default: standard output")
    arguments = parser.parse_args()
    try:
        text = "".join(f"{title}\n" for title in read_titles(arguments.pickle)).encode()
    except (OSError, ValueError, TypeError, LookupError, EOFError, zlib.error) as error:
        sys.exit(f"gensim_titles.py: {arguments.pickle}: cannot read gensim's metadata: {error}")
    try:
        if arguments.output:
            arguments.output.write_bytes(text)
        else:
            sys.stdout.buffer.write(text)
    except OSError as error:
        sys.exit(f"gensim_titles.py: {error}")


if __name__ == "__main__":
    main()
