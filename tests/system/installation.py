"""Installs the binary under test, as `make install` and `make deb` do, in a scratch folder."""

import subprocess
from pathlib import Path

import weir


def output_of(*command: str | Path) -> str:
    environment = weir.ENVIRONMENT | {"MAKEFLAGS": ""}
    return subprocess.check_output(command, text=True, env=environment, timeout=weir.TIMEOUT_S)


def make(scratch: Path, *arguments: str) -> None:
    """Takes the binary as up to date, whatever flags it was built with."""
    binary = scratch / "build/weir"
    if not binary.exists():
        binary.parent.mkdir()
        binary.symlink_to(weir.BINARY)
    command = ["make", "-s", "-o", str(binary)]
    variables = [f"BUILD={binary.parent}", f"MAKE={' '.join(command)}"]
    output_of(*command, "-C", weir.ROOT, *variables, *arguments)


def install(scratch: Path) -> Path:
    """Returns the prefix."""
    prefix = scratch / "my tools"
    make(scratch, "install", f"PREFIX={prefix}")
    return prefix


def unpack_deb(scratch: Path) -> Path:
    """Returns the root, which has the package's control files in DEBIAN."""
    make(scratch, "deb")
    [package] = (scratch / "build").glob("weir_*.deb")
    output_of("dpkg-deb", "--raw-extract", package, scratch / "root")
    return scratch / "root"
