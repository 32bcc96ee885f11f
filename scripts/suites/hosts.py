"""Plays the host of the HLSL and GLSL targets, by what the comments in their outputs say."""

import re
from collections.abc import Iterator, Sequence

from . import isolated, opengl
from .description import Node, NotHosted, Slot, Source
from .description import buffer_named, contents, resources, set_contents, slots_of

KINDS = {
    "cbuffer": "ConstantBuffer",
    "SamplerState": "Sampler",
    "SamplerComparisonState": "Sampler",
    "RaytracingAccelerationStructure": "AccelerationStructure",
}
DECLARATION = r"^(?:globallycoherent )?(\w+)(?:<.*>)? \w+(?:\[(\d*)\])? : {}"
WORD_BYTES = 4
UNBOUNDED = 1 << 32


def views(description: Node, slot: Slot, count: int) -> Iterator[tuple[Node, int]]:
    """The resources that a slot of `count` elements takes, each with its distance from the first."""
    for resource, source, length in resources(description):
        distance = source.distance_from(slot.source)
        if distance is not None and -length < distance < count:
            yield resource, distance


def rebind_for_hlsl(description: Node, outputs: Sequence[str]) -> None:
    """Give each resource the kind and the register that the HLSL declares for it."""
    if "RuntimeSettings" in description:
        raise NotHosted("a root signature")
    if any("Visibility" in resource for resource, _, _ in resources(description)):
        raise NotHosted("a resource for each stage")
    bound: dict[Source, Node] = {}
    for output in outputs:
        for slot in slots_of(output):
            declared = re.search(DECLARATION.format(re.escape(slot.place)), output, flags=re.M)
            if not declared:
                raise NotHosted("an array of samplers")
            kind, count = KINDS.get(declared[1], declared[1]), UNBOUNDED if declared[2] == "" else int(declared[2] or 1)
            first = Source.parse(slot.place.removeprefix("register(").removesuffix(")"))
            taken = list(views(description, slot, count))
            if slot.is_counter:
                name = f"Counter{len(description['Buffers'])}"
                description["Buffers"].append({"Name": name, "Format": "UInt32", "Data": ["0"]})
                taken = [({"Name": name, "Kind": kind}, 0)]
            elif not taken and slot.source.table == "s":
                raise NotHosted("a static sampler")
            for resource, distance in taken:
                if "Texture" in resource["Kind"] and "Texture" not in kind:
                    raise NotHosted("a texture in a buffer")
                place = Source(first.table, first.index + distance, first.space)
                moved = {key: it for key, it in resource.items() if key not in ("HeapIndex", "HasCounter")}
                moved["Kind"] = kind
                moved["DirectXBinding"] = {"Register": str(place.index), "Space": str(place.space)}
                if place.index < 0 or bound.setdefault(place, moved) != moved:
                    raise NotHosted("an array whose elements are bound apart")
    description["DescriptorSets"] = [{"Resources": list(bound.values())}] if bound else []
    names = [resource["Name"] for resource in bound.values() if resource["Kind"].startswith("RW")]
    if len(names) != len(set(names)):
        raise NotHosted("a writable view with several bindings")


def run_glsl(description: Node, output: str) -> None:
    """Dispatch a compute shader, and leave the final bytes in the description's buffers."""
    if "RuntimeSettings" in description or "PushConstants" in description:
        raise NotHosted("root parameters")
    buffers: list[opengl.Buffer] = []
    # For each of those, the described buffer and the element of its array.
    homes: list[tuple[Node, int] | None] = []
    for slot in slots_of(output):
        table, _, number = slot.place.rpartition(" ")
        resource, distance = next(views(description, slot, 1), ({"Name": "", "Kind": ""}, 0))
        if table not in opengl.TABLES or "Texture" in resource["Kind"]:
            raise NotHosted("a texture")
        buffer = {} if slot.is_counter else buffer_named(description, resource["Name"])
        data = contents(buffer)[-distance] if buffer else bytes(WORD_BYTES)
        buffers.append(opengl.Buffer(table, int(number), data))
        homes.append((buffer, -distance) if buffer else None)
    groups = description.get("DispatchParameters", {}).get("DispatchGroupCount", [1, 1, 1])
    results = isolated.call(opengl.dispatch, output, buffers, [int(count) for count in groups])
    for home, before, after in zip(homes, buffers, results):
        if home and after != before.data:
            elements = contents(home[0])
            elements[home[1]] = after
            set_contents(home[0], elements)
