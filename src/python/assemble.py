"""Gathers what the package needs beside its sources: the library, and cffi's declarations of it.

The declarations come from the public headers, so they cannot drift from them.
"""

import argparse
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import cffi

HEADERS = Path(__file__).resolve().parents[1] / "include"


def read_declarations() -> str:
    """Preprocesses the headers, and keeps their own types, functions and integer constants."""
    compiler = shlex.split(os.environ.get("CC", "cc"))
    umbrella = HEADERS / "besteffort/besteffort.h"
    command = [*compiler, "-E", "-dD", "-D__attribute__(x)=", f"-I{HEADERS}", str(umbrella)]
    kept, is_ours = ["typedef int sig_atomic_t;"], False
    for line in subprocess.check_output(command, text=True).splitlines():
        if marker := re.match(r'# \d+ "(.*)"', line):
            is_ours = Path(marker[1]).parent.name == "besteffort"
        elif is_ours and (constant := re.fullmatch(r"#define (\w+) \(?(-?\d+)\)?", line)):
            kept.append(f"#define {constant[1]} {constant[2]}")
        elif is_ours and not line.startswith("#"):
            kept.append(line)
    return re.sub(r"^static inline.*?^}", "", "\n".join(kept), flags=re.DOTALL | re.MULTILINE)


def assemble(build: Path, core: Path) -> None:
    """Fills the package's folder `_core` from a build. Of the modules it takes only OpenCL's."""
    (core / "besteffort").mkdir(parents=True)
    shutil.copy(build / ".libs/libbesteffort.so", core)
    for module in build.glob("plugins/opencl.so"):
        shutil.copy(module, core / "besteffort")
    ffi = cffi.FFI()
    ffi.cdef(read_declarations())
    ffi.set_source("declarations", None)
    ffi.compile(tmpdir=str(core))


def main() -> None:
    parser = argparse.ArgumentParser(description="Makes the package importable from a folder.")
    parser.add_argument("build", type=Path, help="where the library was built")
    parser.add_argument("folder", type=Path, help="to put on PYTHONPATH")
    arguments = parser.parse_args()
    package = arguments.folder / "besteffort"
    shutil.copytree(Path(__file__).with_name("besteffort"), package)
    assemble(arguments.build, package / "_core")


if __name__ == "__main__":
    main()
