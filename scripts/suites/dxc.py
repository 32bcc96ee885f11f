"""Microsoft's DXC, through scripts/dxc, and the containers that it makes."""

import ctypes
import runpy
import struct
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from . import isolated
from .session import SCRIPTS

CRASHED = "DXC crashed"
# Slots of IDxcResult and IUnknown.
RELEASE, GET_STATUS, GET_RESULT, GET_ERRORS = 2, 3, 4, 5


class Rejected(Exception):
    """With the compiler's messages."""


class Element(NamedTuple):
    """A row of a signature: all by which Direct3D links stages and input layouts."""

    semantic: str
    semantic_index: int
    component_type: int
    register: int
    mask: int


@cache
def script() -> dict[str, Any]:
    return runpy.run_path(str(SCRIPTS / "dxc"))


def compile_here(source: bytes, flags: list[str]) -> bytes:
    call, get, blob_bytes = (script()[name] for name in ("call", "get", "blob_bytes"))
    result, status = script()["compile_hlsl"](source, flags), ctypes.c_int()
    call(result, GET_STATUS, ctypes.byref(status))
    product: bytes = blob_bytes(get(result, GET_ERRORS if status.value < 0 else GET_RESULT))
    call(result, RELEASE)
    if status.value < 0:
        raise Rejected(product.rstrip(b"\0").decode(errors="replace"))
    return product


def compile_hlsl(source: str, flags: Sequence[str]) -> bytes:
    try:
        return isolated.call(compile_here, source.encode(), list(flags))
    except isolated.Crashed:
        raise Rejected(CRASHED) from None


def signature(container: bytes, part: bytes) -> set[Element]:
    """The rows of the part ISG1, OSG1 or PSG1."""
    (count,) = struct.unpack_from("<I", container, 28)
    offsets = struct.unpack_from(f"<{count}I", container, 32)
    data = next((container[at + 8 :] for at in offsets if container[at : at + 4] == part), bytes(8))
    rows, first = struct.unpack_from("<2I", data)
    fields = struct.iter_unpack("<4x2I4xIiB7x", data[first : first + 32 * rows])
    found = [Element(data[name : data.index(0, name)].decode().upper(), *rest) for name, *rest in fields]
    # For a mesh shader's array of bare vectors, DXC lists one register again for each vertex.
    return set({it._replace(semantic_index=0): it for it in reversed(found)}.values())
