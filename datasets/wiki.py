#!/usr/bin/env python3
"""Download a Wikimedia wiki's articles, such as simplewiki's or elwikivoyage's, and build a corpus.

The dump is kept beside the corpus, and a download that breaks off goes on where it stopped.
"""

import argparse
import http.client
import os
import re
import shutil
import subprocess
import sys
import urllib.error
import urllib.request
from email.utils import formatdate, parsedate_to_datetime
from http import HTTPStatus
from pathlib import Path

MIRROR = "https://dumps.wikimedia.org"
BUILT = Path(__file__).resolve().parents[1] / "build" / "besteffort"


def download(url: str, path: Path) -> None:
    partial = path.with_name(path.name + ".part")
    headers = {"User-Agent": "besteffort-wiki.py"}
    if partial.exists() and partial.stat().st_size > 0:
        # Its time is the dump's own, so the server starts afresh if there is a newer one.
        headers["If-Range"] = formatdate(partial.stat().st_mtime, usegmt=True)
        headers["Range"] = f"bytes={partial.stat().st_size - 1}-"
    with urllib.request.urlopen(urllib.request.Request(url, headers=headers), timeout=60) as reply:
        start = partial.stat().st_size - 1 if reply.status == HTTPStatus.PARTIAL_CONTENT else 0
        length = int(reply.headers.get("Content-Length", -1))
        print(f"fetching {url}" + f", {length / 1e6:,.0f} MB" * (length > 0), file=sys.stderr)
        try:
            with partial.open("r+b" if start else "wb") as file:
                file.seek(start)
                shutil.copyfileobj(reply, file, 1 << 20)
        finally:
            if modified := reply.headers.get("Last-Modified"):
                os.utime(partial, (parsedate_to_datetime(modified).timestamp(),) * 2)
    if length >= 0 and partial.stat().st_size != start + length:
        raise OSError("the download broke off; run this again to go on")
    partial.replace(path)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Other options go to 'besteffort corpus build'."
    )
    parser.add_argument("wiki", help="its name on the mirror")
    parser.add_argument("-o", "--output", type=Path, required=True, help="the corpus to write")
    parser.add_argument("--date", default="latest", help="of the dump, as YYYYMMDD")
    parser.add_argument("--mirror", default=MIRROR, help="a URL or a folder (default: %(default)s)")
    arguments, passed_on = parser.parse_known_args()
    if not re.fullmatch(r"\w+ (latest|\d{8})", f"{arguments.wiki} {arguments.date}", re.ASCII):
        parser.error("a wiki's name is like simplewiki, and a date like 20260101")
    program = shutil.which("besteffort") or shutil.which(BUILT)
    if not program:
        sys.exit("wiki.py: besteffort is neither on the PATH nor built; run ./bootstrap")
    mirror = arguments.mirror.rstrip("/")
    mirror = mirror if "://" in mirror else Path(mirror).resolve().as_uri()
    name = f"{arguments.wiki}-{arguments.date}-pages-articles.xml.bz2"
    url, dump = f"{mirror}/{arguments.wiki}/{arguments.date}/{name}", arguments.output.parent / name
    try:
        dump.parent.mkdir(parents=True, exist_ok=True)
        if dump.exists():
            print(f"using {dump}; remove it to fetch it again", file=sys.stderr)
        else:
            download(url, dump)
    except (OSError, http.client.HTTPException) as error:
        sys.exit(f"wiki.py: cannot fetch {url}: {error}")
    build = [program, "corpus", "build", str(dump.resolve()), "-o", str(arguments.output)]
    sys.exit(subprocess.call(build + passed_on))


if __name__ == "__main__":
    main()
