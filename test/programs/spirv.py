"""Finds the SPIR-V modules that are embedded in a program."""

import re
import struct
from collections.abc import Iterator

HEADER = re.compile(rb"\x03\x02\x23\x07\x00.\x01\x00.{8}\x00{4}", re.DOTALL)
FUNCTION = struct.pack("<HH", 54, 5)
FUNCTION_END = 56


def embedded_modules(program: bytes) -> Iterator[bytes]:
    for header in HEADER.finditer(program):
        end = header.end()
        while True:
            opcode, words = struct.unpack_from("<HH", program, end)
            end += 4 * words
            if words == 0 or (opcode == FUNCTION_END and not program.startswith(FUNCTION, end)):
                break
        yield program[header.start() : end]
