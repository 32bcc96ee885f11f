"""Pipeline descriptions, as far as a host of another language must understand them.

Every scalar stays the text that it was written as. dxlens alone judges the results.
"""

import re
import struct
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PYYAML = "PyYAML==6.0.2"
PYYAML_HOME = Path.home() / ".cache" / f"{PYYAML.replace('==', '-')}-{sys.implementation.cache_tag}"

if not PYYAML_HOME.exists():
    install = ["pip", "install", "-q", "--target", str(PYYAML_HOME), PYYAML]
    subprocess.run([sys.executable, "-m", *install], check=True)
sys.path.insert(0, str(PYYAML_HOME))
import yaml  # noqa: E402

Node = dict[str, Any]
# A `Float16` is written as its bits.
PACKING = {
    "Hex8": "B", "Hex16": "H", "Hex32": "I", "Hex64": "Q", "Bool": "I",
    "UInt16": "H", "UInt32": "I", "UInt64": "Q", "Int16": "h", "Int32": "i", "Int64": "q",
    "Float16": "H", "Float32": "f", "Float64": "d", "Depth32": "f",
}  # fmt: skip
CHANNELS = {"1": "r", "2": "rg", "3": "rgb", "4": "rgba"}
ENCODINGS = {"UInt": "uint", "Int": "sint", "Float": "float"}
ROW_BYTES = 16
MOST_CONSTANT_BYTES = 65536


class NotHosted(Exception):
    """The test needs something that this host does not supply."""


@dataclass(frozen=True)
class Source:
    """A register, or a place in one of the descriptor heaps."""

    # `b`, `t`, `u`, `s`, or the heap's name.
    table: str
    index: int
    space: int = 0

    @staticmethod
    def parse(text: str) -> "Source":
        found = re.fullmatch(r"([btus]|\w+Heap)\[?(\d+)\]?(?:, ?space(\d+))?", text)
        if not found:
            raise NotHosted(f"a binding from {text}")
        return Source(found[1], int(found[2]), int(found[3] or 0))

    def distance_from(self, first: "Source") -> int | None:
        is_alike = (self.table, self.space) == (first.table, first.space)
        return self.index - first.index if is_alike else None


@dataclass(frozen=True)
class Slot:
    """A line of the comment in which a target lists its bindings."""

    place: str
    source: Source
    is_counter: bool


def slots_of(output: str) -> list[Slot]:
    lines = re.findall(r"^// ([^:\n]+): \w+, from (the counter of )?(.*)", output, flags=re.M)
    return [Slot(place, Source.parse(source), bool(counter)) for place, counter, source in lines]


def load(path: Path) -> Node:
    # LLVM's reader also takes doubled commas.
    text = re.sub(r",(\s*,)+", ",", path.read_text(encoding="utf-8"))
    description: Node = yaml.load(text, yaml.CBaseLoader)
    return description


def save(description: Node, path: Path) -> None:
    class Dumper(yaml.CDumper):
        yaml_implicit_resolvers: dict[str, Any] = {}

        def ignore_aliases(self, data: object) -> bool:
            return True

    path.write_text(yaml.dump(description, Dumper=Dumper, default_flow_style=None, sort_keys=False))


def buffer_named(description: Node, name: str) -> Node:
    return next((it for it in description.get("Buffers") or [] if it["Name"] == name), {})


def resources(description: Node) -> Iterator[tuple[Node, Source, int]]:
    """Each resource, with where it starts and how many elements it has."""
    for descriptor_set in description.get("DescriptorSets") or []:
        for resource in descriptor_set["Resources"]:
            kind, buffer = resource["Kind"], buffer_named(description, resource["Name"])
            prefixes = {"Constant": "b", "RW": "u", "Sampler": "s", "": "t"}
            table = next(letter for prefix, letter in prefixes.items() if kind.startswith(prefix))
            if "HeapIndex" in resource:
                heap = "SamplerDescriptorHeap" if table == "s" else "ResourceDescriptorHeap"
                source = Source(heap, int(resource["HeapIndex"]))
            elif binding := resource.get("DirectXBinding"):
                source = Source(table, int(binding["Register"]), int(binding.get("Space", 0)))
            else:
                continue
            scenes = description.get("AccelerationStructures", {}).get("TLAS", [])
            named = buffer or next((it for it in scenes if it["Name"] == resource["Name"]), {})
            yield resource, source, int(named.get("ArraySize", 1))


def contents(buffer: Node) -> list[bytes]:
    """The bytes of each element of a buffer's array, or of the one buffer."""
    code = PACKING[buffer["Format"]]

    def packed(text: str) -> bytes:
        if code in "fd":
            return struct.pack(code, float.fromhex(text) if "x" in text.lower() else float(text))
        size = struct.calcsize(code)
        return (int(text, 16 if "x" in text.lower() else 10) % 256**size).to_bytes(size, "little")

    count = int(buffer.get("ArraySize", 1))
    if "FillSize" in buffer:
        size = int(buffer["FillSize"], 0)
        return [(packed(buffer.get("FillValue", "0")) * size)[:size]] * count
    data = buffer["Data"]
    lists = data if data and isinstance(data[0], list) else [data]
    return [b"".join(map(packed, numbers)) for numbers in lists]


def set_contents(buffer: Node, elements: list[bytes]) -> None:
    code = PACKING[buffer["Format"]]
    spell = float.hex if code in "fd" else hex if code.isupper() else str
    lists = [[spell(number) for (number,) in struct.iter_unpack(code, it)] for it in elements]
    buffer["Data"] = lists if len(lists) > 1 else lists[0]
    buffer.pop("FillSize", None)
    buffer.pop("FillValue", None)


def pad_to_words(description: Node) -> None:
    """The manual asks a host for this. Expected buffers grow alike."""
    for buffer in description.get("Buffers") or []:
        if "File" in buffer:
            raise NotHosted("data from a file")
        if buffer["Format"].endswith(("8", "16")) and "OutputProps" not in buffer:
            set_contents(buffer, [it + bytes(-len(it) % 4) for it in contents(buffer)])


def view_flags(description: Node) -> list[str]:
    """The options that tell a translation what `dxlens run` would take from the description."""
    flags = []
    for resource, source, _ in resources(description):
        buffer = buffer_named(description, resource["Name"])
        register = f"{source.table}{source.index},space{source.space}"
        number = re.fullmatch(r"(UInt|Int|Float)(16|32)", buffer.get("Format", ""))
        if source.table == "b":
            size = min(len(contents(buffer)[0]), MOST_CONSTANT_BYTES)
            flags += ["--bound", f"{register}={size + -size % ROW_BYTES}"]
        elif "HeapIndex" in resource and resource["Kind"] in ("Buffer", "RWBuffer") and number and number[2] == "16":
            raise NotHosted("the format of a view in a heap")
        elif source.table in "tu" and number and re.match("(RW)?(Buffer|Texture)", resource["Kind"]):
            channels = CHANNELS[buffer.get("Channels", "1")]
            flags += ["--format", f"{register}={channels}{number[2]}{ENCODINGS[number[1]]}"]
    return flags
