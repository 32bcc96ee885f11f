"""Microsoft's FXC under Wine. It is proprietary, and is taken from Dawn's npm package on first use."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from .session import SCRIPTS

PACKAGE_VERSION = "0.6.2"
CACHE = Path.home() / ".cache"
MINGW = "x86_64-w64-mingw32-gcc"
SECONDS_PER_FILE = 120


def need_tools() -> None:
    if missing := [tool for tool in ("wine", MINGW, "npm") if not shutil.which(tool)]:
        sys.exit(
            f"FXC needs {', '.join(missing)}: install wine, wine64, gcc-mingw-w64-x86-64-win32 "
            "and npm, or pass --no-fxc"
        )


@cache
def home() -> Path:
    """A folder with the host program and the compiler."""
    need_tools()
    folder, package = CACHE / f"fxc-{PACKAGE_VERSION}", CACHE / f"dawn-{PACKAGE_VERSION}"
    library = package / "node_modules/webgpu/dist/win32-x64/d3dcompiler_47.dll"
    if not library.exists():
        install = ["npm", "install", "--silent", "--prefix", str(package)]
        subprocess.run([*install, f"webgpu@{PACKAGE_VERSION}"], check=True)
    folder.mkdir(parents=True, exist_ok=True)
    # Under its own name, Wine would load its imitation instead.
    shutil.copy(library, folder / "fxc.dll")
    source = SCRIPTS / "suites/fxc-host.c"
    subprocess.run([MINGW, "-O1", "-o", folder / "host.exe", source], check=True)
    return folder


def complaints(files: Mapping[Path, Sequence[str]]) -> dict[Path, str]:
    """What FXC says of each file that it rejects. A file's flags are `/T PROFILE /E ENTRY`."""
    environment = {**os.environ, "WINEPREFIX": str(home() / "prefix"), "WINEDEBUG": "-all"}
    said, waiting = {}, list(files)
    for path in waiting:
        log_of(path).unlink(missing_ok=True)
    while waiting:
        arguments = [it for path in waiting for it in (f"Z:{path}", *files[path][1::2])]
        # Wine's services outlive the host, and would hold a pipe open.
        quiet = subprocess.DEVNULL
        command = ["wine", "host.exe", str(SECONDS_PER_FILE), *arguments]
        subprocess.run(command, cwd=home(), env=environment, stdout=quiet, stderr=quiet)
        waiting = [path for path in waiting if not log_of(path).exists()]
        if waiting:
            said[waiting.pop(0)] = f"FXC crashed, or took more than {SECONDS_PER_FILE} seconds"
    logs = {path: log_of(path).read_text(errors="replace") for path in files if path not in said}
    return said | {path: log for path, log in logs.items() if log}


def log_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.log")
