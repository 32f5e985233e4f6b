"""Builds the library for pip, and puts it inside the wheel.

BESTEFFORT_BUILD names a finished build to use in place of a new one.
"""

import os
import runpy
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The Debian package of each program that is needed before configure can name the rest.
TOOLS = {
    "autoreconf": "autoconf",
    "automake": "automake",
    "libtoolize": "libtool",
    "make": "make",
    "pkg-config": "pkg-config",
    "cc": "gcc",
    "c++": "g++",
}


def run(folder: Path, *command: object) -> None:
    """Exits without a traceback, so that the tool's own message is the last that pip shows."""
    if subprocess.run([str(word) for word in command], cwd=folder, check=False).returncode != 0:
        raise SystemExit(f"besteffort: {Path(str(command[0])).name} failed, as it says above")


def build_library(source: Path, build: Path) -> None:
    if missing := [package for tool, package in TOOLS.items() if not shutil.which(tool)]:
        raise SystemExit(
            f"besteffort: some tools are missing. On Debian: apt-get install {' '.join(missing)}"
        )
    if not (source / "configure").exists():
        run(source, "autoreconf", "--install")
    build.mkdir()
    flags = f"CFLAGS={os.environ.get('CFLAGS', '-O3')}"
    without = ["--disable-static", "--without-poppler", "--without-mpi"]
    run(build, source / "configure", "--quiet", flags, *without)
    run(build, "make", "--silent", f"-j{len(os.sched_getaffinity(0))}", "python-core")


class CoreHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise SystemExit("besteffort: holds a compiled library, so install it without -e")
        source = Path(self.root)
        self.scratch = tempfile.TemporaryDirectory()
        build, core = Path(self.scratch.name, "build"), Path(self.scratch.name, "core")
        if "BESTEFFORT_BUILD" in os.environ:
            build = Path(os.environ["BESTEFFORT_BUILD"])
        else:
            build_library(source, build)
        runpy.run_path(str(source / "src/python/assemble.py"))["assemble"](build, core)
        run(core, "strip", "--strip-unneeded", *core.rglob("*.so"))
        build_data["force_include"][str(core)] = "besteffort/_core"
        build_data["pure_python"] = False
        # Nothing is compiled against Python, so one wheel serves all its versions.
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
