"""Finds what a driver may refuse in a SPIR-V module."""

import struct

CAPABILITY, DECORATE = 17, 71
FLOAT16, LINKAGE = 9, 41


def unportable_parts(module: bytes) -> set[str]:
    found = set()
    words = struct.unpack(f"<{len(module) // 4}I", module)
    at = 5
    while at < len(words):
        opcode, *operands = words[at] & 0xFFFF, *words[at + 1 : at + (words[at] >> 16)]
        if opcode == CAPABILITY and operands == [FLOAT16]:
            found.add("arithmetic on 16-bit numbers")
        if opcode == DECORATE and operands[1] == LINKAGE and struct.pack("<I", operands[2]).startswith(b"_Z"):
            found.add("a function that it does not define")
        at += words[at] >> 16
    return found
