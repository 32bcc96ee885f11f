"""Programs of scripts/random-shader, as tests that expect what the interpreter computes."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from . import description, dxc
from .engines import Outcome, run
from .session import SCRIPTS, Session, print_list

FLAGS = ["-T", "cs_6_6", "-enable-16bit-types"]
RACES = {"data-race", "wave-race", "equal-writes"}
EXACT = {"Rule": "BufferExact"}
# Stored floats are exact, but the sign of a zero is free.
EXACT_FLOATS = {"Rule": "BufferFloatULP", "ULPT": "0"}
# For the buffer of inexact intrinsics: about one part in a thousand.
APPROXIMATE = {"Rule": "BufferFloatULP", "ULPT": "16384", "ZeroTolerance": "0.001"}


def make(session: Session, seed: int) -> bool:
    """Write the shader and its description; return whether DXC compiles it."""
    folder = session.folder("random")
    subprocess.run([sys.executable, SCRIPTS / "random-shader", str(seed), folder], check=True)
    source, inputs, shader = (folder / f"r{seed}.{it}" for it in ("hlsl", "yaml", "dxil"))
    try:
        shader.write_bytes(dxc.compile_hlsl(source.read_text(), FLAGS))
    except dxc.Rejected:
        return False
    saved = session.folder("random", f"r{seed}")
    reference = run(session, [shader], inputs, "--engine", "cpu", "--save", saved)
    if reference.outcome != Outcome.PASS:
        sys.exit(f"the interpreter does not run the random shader {seed}: {reference.message}")
    if alarms := reference.findings & RACES:
        sys.exit(f"the random shader {seed} has no race, yet gets {', '.join(sorted(alarms))}")

    pipeline = description.load(inputs)
    pipeline["Results"] = []
    for name in [it["Name"] for it, place, _ in description.resources(pipeline) if place.table == "u"]:
        expected = {**description.buffer_named(pipeline, name), "Name": f"Expected{name}"}
        description.set_contents(expected, [(saved / f"{name}.bin").read_bytes()])
        pipeline["Buffers"].append(expected)
        is_float = expected["Format"].startswith("Float")
        rule = APPROXIMATE if name == "Approx" else EXACT_FLOATS if is_float else EXACT
        pipeline["Results"].append({"Result": name, "Actual": name, "Expected": expected["Name"], **rule})
    description.save(pipeline, inputs)
    return True


def make_suite(session: Session, seeds: Sequence[int]) -> Path:
    made = session.map(lambda seed: make(session, seed), seeds)
    print_list("Seeds that DXC does not compile", [str(it) for it, is_made in zip(seeds, made) if not is_made])
    return session.folder("random")
