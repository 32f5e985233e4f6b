#!/usr/bin/env python3
"""Download a Wikimedia wiki's pages, such as simplewiki's or elwikivoyage's, and build a corpus.

The files are kept beside the corpus, and a download that breaks off goes on where it stopped.
"""

import argparse
import hashlib
import http.client
import os
import re
import shutil
import subprocess
import sys
import time
import urllib.error
import urllib.request
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import formatdate, parsedate_to_datetime
from http import HTTPStatus
from pathlib import Path
from typing import cast

MIRROR = "https://dumps.wikimedia.org"
EXPORTS = "other/mediawiki_content_current"
SUMS = "SHA256SUMS"  # An export is complete once it has this list, and so is our copy.
BUILT = Path(__file__).resolve().parents[1] / "build" / "besteffort"
BUSY = (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)
RETRIES, USUAL_WAIT, LONGEST_WAIT = 3, 10, 600
CONTACT_HINT = "Wikimedia may refuse a client that gives no --contact EMAIL_OR_URL"


def say(message: str) -> None:
    print(message, file=sys.stderr)


@dataclass
class Mirror:
    root: str
    contact: str | None

    def open(self, path: str, headers: Mapping[str, str]) -> http.client.HTTPResponse:
        agent = "besteffort-wiki.py/2" + (f" ({self.contact})" if self.contact else "")
        request = urllib.request.Request(
            f"{self.root}/{path}", None, {"User-Agent": agent, **headers}
        )
        retries = 0
        while True:
            try:
                return cast("http.client.HTTPResponse", urllib.request.urlopen(request, timeout=60))
            except urllib.error.HTTPError as error:
                asked = error.headers.get("Retry-After", "")
                wait = int(asked) if asked.isdecimal() else USUAL_WAIT
                if error.code not in BUSY or retries == RETRIES or wait > LONGEST_WAIT:
                    raise
            say(f"the mirror is busy; trying again in {wait} s")
            time.sleep(wait)
            retries += 1

    def read(self, path: str) -> str | None:
        """A file's text or a folder's listing, or None if the mirror lacks it."""
        try:
            with self.open(path, {}) as reply:
                return reply.read().decode(errors="replace")
        except urllib.error.HTTPError as error:
            if error.code == HTTPStatus.NOT_FOUND:
                return None
            raise
        except urllib.error.URLError as error:
            if isinstance(error.reason, IsADirectoryError):
                return " ".join(entry.name for entry in Path(error.reason.filename).iterdir())
            if isinstance(error.reason, FileNotFoundError):
                return None
            raise

    def download(self, source: str, path: Path, checksum: str | None = None) -> None:
        partial = path.with_name(path.name + ".part")
        headers = {}
        if partial.exists() and partial.stat().st_size > 0:
            # Its time is the dump's own, so the server starts afresh if there is a newer one.
            headers["If-Range"] = formatdate(partial.stat().st_mtime, usegmt=True)
            headers["Range"] = f"bytes={partial.stat().st_size - 1}-"
        with self.open(source, headers) as reply:
            start = partial.stat().st_size - 1 if reply.status == HTTPStatus.PARTIAL_CONTENT else 0
            length = int(reply.headers.get("Content-Length", -1))
            say(f"fetching {self.root}/{source}" + f", {length / 1e6:,.0f} MB" * (length > 0))
            try:
                with partial.open("r+b" if start else "wb") as file:
                    file.seek(start)
                    shutil.copyfileobj(reply, file, 1 << 20)
            finally:
                if modified := reply.headers.get("Last-Modified"):
                    os.utime(partial, (parsedate_to_datetime(modified).timestamp(),) * 2)
        if length >= 0 and partial.stat().st_size != start + length:
            raise OSError(f"{path.name} broke off; run this again to go on")
        if checksum and sha256(partial) != checksum:
            partial.unlink()
            raise OSError(f"{path.name} does not match its checksum; run this again to replace it")
        partial.replace(path)


def sha256(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def list_shards(sums: str) -> dict[str, str]:
    """Each shard's checksum by its name, in the order of their pages."""
    shards = {}
    for line in filter(None, map(str.strip, sums.splitlines())):
        if not (match := re.fullmatch(r"([0-9a-f]{64})\s+\*?(?:\./)?(\w[\w.-]*)", line, re.ASCII)):
            raise OSError(f"{SUMS} has the line {line[:120]!r}, not a checksum and a file's name")
        if match[2].endswith(".xml.bz2"):
            shards[match[2]] = match[1]
    if not shards:
        raise OSError(f"{SUMS} lists no shard")
    in_order = sorted(shards, key=lambda name: [int(n) for n in re.findall(r"\d+", name)])
    return {name: shards[name] for name in in_order}


def fetch_export(mirror: Mirror, wiki: str, date: str, folder: Path) -> bool:
    """Fills the folder with the export of that date, or the latest. False if there is none."""
    dates = [f"{date[:4]}-{date[4:6]}-{date[6:]}"]
    if date == "latest":
        dates = re.findall(r"\d{4}-\d\d-\d\d", mirror.read(f"{EXPORTS}/{wiki}/") or "")
    for day in sorted(set(dates), reverse=True):
        source = f"{EXPORTS}/{wiki}/{day}/xml/bzip2"
        if (sums := mirror.read(f"{source}/{SUMS}")) is None:
            continue
        folder.mkdir(exist_ok=True)
        for name, checksum in list_shards(sums).items():
            if not (folder / name).exists():
                mirror.download(f"{source}/{name}", folder / name, checksum)
        (folder / f"{SUMS}.part").write_text(sums)
        (folder / f"{SUMS}.part").replace(folder / SUMS)
        return True
    return False


def obtain(mirror: Mirror, wiki: str, date: str, beside: Path) -> list[Path]:
    folder = beside / f"{wiki}-{date}-export"
    dump = beside / f"{wiki}-{date}-pages-articles.xml.bz2"
    if (folder / SUMS).exists() or dump.exists():
        say(f"using {dump if dump.exists() else folder}; remove it to fetch it again")
    else:
        if not mirror.contact and mirror.root.startswith("http"):
            say(f"wiki.py: warning: {CONTACT_HINT}")
        if not fetch_export(mirror, wiki, date, folder):
            say(f"the mirror has no such export in {EXPORTS}; looking for a dump of the older kind")
            mirror.download(f"{wiki}/{date}/{dump.name}", dump)
    if dump.exists():
        return [dump]
    return [folder / name for name in list_shards((folder / SUMS).read_text())]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Other options go to 'besteffort corpus build'."
    )
    parser.add_argument("wiki", help="its name on the mirror")
    parser.add_argument("-o", "--output", type=Path, required=True, help="the corpus to write")
    parser.add_argument(
        "--contact", help="your email address or URL, which Wikimedia asks for in the User-Agent"
    )
    parser.add_argument("--date", default="latest", help="of the export, as YYYY-MM-DD or YYYYMMDD")
    parser.add_argument("--mirror", default=MIRROR, help="a URL or a folder (default: %(default)s)")
    arguments, passed_on = parser.parse_known_args()
    wiki, date, contact = arguments.wiki, arguments.date.replace("-", ""), arguments.contact
    if not re.fullmatch(r"\w+ (latest|\d{8})", f"{wiki} {date}", re.ASCII):
        parser.error("a wiki's name is like simplewiki, and a date like 2026-01-01")
    if contact is not None and not re.fullmatch(r"[ -~]*[!-~][@:][!-~][ -~]*", contact):
        parser.error("--contact takes an email address, a URL or User:NAME, in ASCII")
    program = shutil.which("besteffort") or shutil.which(BUILT)
    if not program:
        sys.exit("wiki.py: besteffort is neither on the PATH nor built; run ./bootstrap")
    root = arguments.mirror.rstrip("/")
    mirror = Mirror(root if "://" in root else Path(root).resolve().as_uri(), contact)
    try:
        arguments.output.parent.mkdir(parents=True, exist_ok=True)
        files = obtain(mirror, wiki, date, arguments.output.parent)
    except (OSError, http.client.HTTPException) as error:
        is_refused = getattr(error, "code", None) in (HTTPStatus.FORBIDDEN, *BUSY)
        hint = f"; {CONTACT_HINT}" if is_refused and not contact else ""
        sys.exit(f"wiki.py: cannot fetch {wiki} from {mirror.root}: {error}{hint}")
    inputs = [str(file.resolve()) for file in files]
    sys.exit(
        subprocess.call([program, "corpus", "build", *inputs, "-o", arguments.output, *passed_on])
    )


if __name__ == "__main__":
    main()
