"""Calls native code in a process that stays for the next call, and whose crash costs one call."""

import multiprocessing
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
# DXC never finishes some random shaders.
TIME_LIMIT_SECONDS = 45


class Crashed(Exception):
    """The process ended during the call, or passed the time limit."""


class Workers(threading.local):
    """Each thread has a process for each module, since DXC and Mesa both hold an LLVM."""

    def __init__(self) -> None:
        self.by_module: dict[str, ProcessPoolExecutor] = {}


WORKERS = Workers()


def call(function: Callable[P, T], *arguments: P.args, **named: P.kwargs) -> T:
    workers, module = WORKERS.by_module, function.__module__
    if module not in workers:
        workers[module] = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    try:
        return workers[module].submit(function, *arguments, **named).result(TIME_LIMIT_SECONDS)
    except TimeoutError as late:
        # An executor has no public way to end a call.
        for process in workers.pop(module)._processes.values():
            process.kill()
        raise Crashed from late
    except BrokenProcessPool as broken:
        del workers[module]
        raise Crashed from broken
