"""Runs a GLSL compute shader on Mesa's llvmpipe, through EGL and with no window."""

import ctypes as c
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

EGL_PLATFORM_SURFACELESS_MESA, EGL_OPENGL_API, EGL_NONE = 0x31DD, 0x30A2, 0x3038
EGL_CONTEXT_MAJOR_VERSION, EGL_CONTEXT_MINOR_VERSION = 0x3098, 0x30FB
GL_COMPUTE_SHADER, GL_LINK_STATUS, GL_DYNAMIC_COPY = 0x91B9, 0x8B82, 0x88EA
GL_ALL_BARRIER_BITS = 0xFFFFFFFF
# The binding points, by the names that the GLSL target gives them.
TABLES = {"uniform block": 0x8A11, "storage block": 0x90D2}


class Rejected(Exception):
    """With the driver's messages."""


@dataclass(frozen=True)
class Buffer:
    table: str
    number: int
    data: bytes


@cache
def context() -> c.CDLL:
    # Debian 12's llvmpipe has all that the output uses, but claims only 4.5.
    os.environ.update(
        LIBGL_ALWAYS_SOFTWARE="1", MESA_GL_VERSION_OVERRIDE="4.6", MESA_GLSL_VERSION_OVERRIDE="460"
    )
    egl = c.CDLL("libEGL.so.1")
    egl.eglGetPlatformDisplay.restype = egl.eglCreateContext.restype = c.c_void_p
    display = c.c_void_p(egl.eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, None, None))
    egl.eglInitialize(display, None, None)
    egl.eglBindAPI(EGL_OPENGL_API)
    version = (c.c_int * 5)(EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 6, EGL_NONE)
    made = c.c_void_p(egl.eglCreateContext(display, None, None, version))
    if not made or not egl.eglMakeCurrent(display, None, None, made):
        raise OSError(f"EGL gives no OpenGL context: error {egl.eglGetError():#x}")
    return c.CDLL("libOpenGL.so.0")


def link(gl: Any, source: str) -> int:
    text = c.c_char_p(source.encode())
    program: int = gl.glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, c.byref(text))
    is_linked, log = c.c_int(), c.create_string_buffer(4096)
    gl.glGetProgramiv(program, GL_LINK_STATUS, c.byref(is_linked))
    if not is_linked:
        gl.glGetProgramInfoLog(program, len(log), None, log)
        raise Rejected(log.value.decode(errors="replace"))
    return program


def dispatch(source: str, buffers: Sequence[Buffer], groups: Sequence[int]) -> list[bytes]:
    """The final bytes of each buffer."""
    gl = context()
    program, names = link(gl, source), (c.c_uint * len(buffers))()
    gl.glCreateBuffers(len(names), names)
    for name, buffer in zip(names, buffers):
        gl.glNamedBufferData(name, c.c_ssize_t(len(buffer.data)), buffer.data, GL_DYNAMIC_COPY)
        gl.glBindBufferBase(TABLES[buffer.table], buffer.number, name)
    gl.glUseProgram(program)
    gl.glDispatchCompute(*groups)
    gl.glMemoryBarrier(GL_ALL_BARRIER_BITS)
    results = [c.create_string_buffer(len(buffer.data)) for buffer in buffers]
    for name, result in zip(names, results):
        gl.glGetNamedBufferSubData(name, c.c_ssize_t(0), c.c_ssize_t(len(result)), result)
    gl.glDeleteBuffers(len(names), names)
    gl.glDeleteProgram(program)
    if error := gl.glGetError():
        raise Rejected(f"OpenGL error {error:#x}")
    return [result.raw for result in results]
