#!/usr/bin/env python3
"""Turn FOLDOC, from Debian's dict-foldoc, into documents and links for `besteffort corpus build`.

Writes articles.jsonl and links.tsv. An entry's {cross references} become its links.
"""

import argparse
import gzip
import json
import re
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
REFERENCE = re.compile(r"\{([^{}]+)\}")


@dataclass
class Entry:
    names: list[str]  # The title, then its aliases.
    text: str


def decode_number(digits: str) -> int:
    value = 0
    for digit in digits:
        value = value * 64 + BASE64.index(digit)
    return value


def read_spans(index: Path) -> list[tuple[int, int]]:
    """The offset and length of each entry; aliases share one."""
    spans = set()
    for line in index.read_text(encoding="utf-8").splitlines():
        headword, offset, length = line.split("\t")[:3]
        if not headword.startswith(("00-database", "00database")):
            spans.add((decode_number(offset), decode_number(length)))
    return sorted(spans)


def read_entries(folder: Path) -> Iterator[Entry]:
    dictionary = gzip.decompress((folder / "foldoc.dict.dz").read_bytes())
    for offset, length in read_spans(folder / "foldoc.index"):
        head, _, body = dictionary[offset : offset + length].decode("utf-8").partition("\n\n")
        names = [name.strip() for name in head.splitlines() if name.strip()]
        if names:
            yield Entry(names, " ".join(body.split()))


def merge_namesakes(entries: Iterator[Entry]) -> dict[str, Entry]:
    """A title must name one document, and a few occur twice."""
    merged: dict[str, Entry] = {}
    for entry in entries:
        first = merged.setdefault(entry.names[0], entry)
        if first is not entry:
            first.names += entry.names[1:]
            first.text += " " + entry.text
    return merged


def find_links(entries: dict[str, Entry]) -> Iterator[tuple[str, str]]:
    exact = {title: title for title in entries}
    folded = {title.casefold(): title for title in entries}
    for title, entry in entries.items():
        for alias in entry.names[1:]:
            exact.setdefault(alias, title)
            folded.setdefault(alias.casefold(), title)
    for title, entry in entries.items():
        targets = set()
        for reference in REFERENCE.findall(entry.text):
            name = reference.strip()
            target = (
                exact.get(name)
                or folded.get(name.casefold())
                or folded.get(name.casefold().removesuffix("s"))
            )
            if target and target != title:
                targets.add(target)
        yield from ((title, target) for target in sorted(targets))


def escape(title: str) -> str:
    """URL-encode a first character that would start a comment or a quoted cell."""
    return quote(title[0]) + title[1:] if title[0] in '"#' else title


def write(entries: dict[str, Entry], output: Path) -> int:
    output.mkdir(parents=True, exist_ok=True)
    with (output / "articles.jsonl").open("w", encoding="utf-8") as file:
        for title, entry in entries.items():
            text = ", ".join(entry.names) + ". " + REFERENCE.sub(r"\1", entry.text)
            print(json.dumps({"title": title, "text": text}, ensure_ascii=False), file=file)
    lines = [f"{escape(source)}\t{escape(target)}\n" for source, target in find_links(entries)]
    (output / "links.tsv").write_text("".join(lines), encoding="utf-8")
    return len(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, required=True, help="the folder to write to")
    parser.add_argument(
        "--dictd",
        type=Path,
        default=Path("/usr/share/dictd"),
        help="the folder with foldoc.index and foldoc.dict.dz (default: %(default)s)",
    )
    arguments = parser.parse_args()
    try:
        entries = merge_namesakes(read_entries(arguments.dictd))
    except (OSError, ValueError, EOFError, zlib.error) as error:
        sys.exit(f"foldoc.py: cannot read the dictionary (apt-get install dict-foldoc): {error}")
    try:
        links = write(entries, arguments.output)
    except OSError as error:
        sys.exit(f"foldoc.py: {error}")
    print(f"{len(entries)} entries and {links} links in {arguments.output}", file=sys.stderr)


if __name__ == "__main__":
    main()
