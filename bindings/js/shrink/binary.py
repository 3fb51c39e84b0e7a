"""Reads and writes the functions of a WebAssembly module, with only the instructions that wasm.cmake enables."""

from dataclasses import dataclass
from io import BytesIO
from itertools import groupby
from typing import NamedTuple

NAME_SECTION, TYPE_SECTION, IMPORT_SECTION, FUNCTION_SECTION, CODE_SECTION = 0, 1, 2, 3, 10
I32, I64 = 0x7F, 0x7E

UNREACHABLE, NOP, BLOCK, LOOP, IF, ELSE, TRY, CATCH, THROW, RETHROW = range(10)
END, BR, BR_IF, BR_TABLE, RETURN, CALL, CALL_INDIRECT = range(0x0B, 0x12)
DELEGATE, CATCH_ALL, DROP, SELECT = range(0x18, 0x1C)
GET, SET, TEE, GLOBAL_GET, GLOBAL_SET = range(0x20, 0x25)
MEMORY_SIZE, MEMORY_GROW, I32_CONST, I64_CONST, F32_CONST, F64_CONST = range(0x3F, 0x45)
LOADS_AND_STORES, ARITHMETIC = range(0x28, 0x3F), range(0x45, 0xC5)
EXTENDED, MEMORY_COPY, MEMORY_FILL = 0xFC, 10, 11

# How many numbers follow an instruction, for those that always have as many.
OPERANDS = {
    **dict.fromkeys((UNREACHABLE, NOP, ELSE, END, RETURN, CATCH_ALL, DROP, SELECT, *ARITHMETIC), 0),
    **dict.fromkeys((BLOCK, LOOP, IF, TRY, CATCH, THROW, RETHROW, BR, BR_IF, CALL, DELEGATE, GET, SET, TEE), 1),
    **dict.fromkeys((GLOBAL_GET, GLOBAL_SET, MEMORY_SIZE, MEMORY_GROW, I32_CONST, I64_CONST), 1),
    **dict.fromkeys((CALL_INDIRECT, *LOADS_AND_STORES), 2),
}
EXTENDED_OPERANDS = {**dict.fromkeys(range(8), 0), MEMORY_COPY: 2, MEMORY_FILL: 1}


def read_number(source: BytesIO) -> int:
    byte = source.read(1)[0]
    return byte if byte < 128 else byte - 128 + 128 * read_number(source)


def read_sized(source: BytesIO) -> bytes:
    return source.read(read_number(source))


def number(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value % 128 + 128]) + number(value // 128)


def sized(content: bytes) -> bytes:
    return number(len(content)) + content


def vector(items: list[bytes]) -> bytes:
    return number(len(items)) + b"".join(items)


class Instruction(NamedTuple):
    opcode: int
    operands: bytes

    def local(self) -> int | None:
        return read_number(BytesIO(self.operands)) if self.opcode in (GET, SET, TEE) else None

    def labels(self) -> list[int]:
        """Of a branch."""
        source = BytesIO(self.operands)
        return [read_number(source) for _ in range(read_number(source) + 1 if self.opcode == BR_TABLE else 1)]


def skip_operands(opcode: int, source: BytesIO) -> None:
    if opcode in (F32_CONST, F64_CONST):
        source.read(4 if opcode == F32_CONST else 8)
        return
    if opcode == BR_TABLE:
        count = read_number(source) + 1
    else:
        count = EXTENDED_OPERANDS[read_number(source)] if opcode == EXTENDED else OPERANDS[opcode]
    for _ in range(count):
        read_number(source)


@dataclass
class Function:
    parameters: int
    types: bytes  # Of each local. The parameters come first.
    code: list[Instruction]

    @staticmethod
    def read(parameters: bytes, body: bytes) -> "Function":
        source = BytesIO(body)
        declared = b"".join(read_number(source) * source.read(1) for _ in range(read_number(source)))
        code = []
        while opcode := source.read(1):
            start = source.tell()
            skip_operands(opcode[0], source)
            code.append(Instruction(opcode[0], body[start : source.tell()]))
        return Function(len(parameters), parameters + declared, code)

    def body(self) -> bytes:
        runs = [number(len(list(run))) + bytes([kind]) for kind, run in groupby(self.types[self.parameters :])]
        return vector(runs) + b"".join(bytes([opcode]) + operands for opcode, operands in self.code)

    def shapes(self) -> list[bytes]:
        """Each instruction, with a local's type in the place of its number unless it is a parameter."""
        shapes = []
        for instruction in self.code:
            local = instruction.local() or 0
            is_own = instruction.opcode in (GET, SET, TEE) and local >= self.parameters
            shapes.append(bytes([instruction.opcode, *([self.types[local]] if is_own else instruction.operands)]))
        return shapes


class Module:
    """It must import only functions, and have no custom sections."""

    def __init__(self, content: bytes) -> None:
        source = BytesIO(content)
        self.header = source.read(8)
        self.sections: dict[int, bytes] = {}
        while kind := source.read(1):
            self.sections[kind[0]] = read_sized(source)
        self.imports = read_number(BytesIO(self.sections[IMPORT_SECTION]))
        types, typed, bodies = (BytesIO(self.sections[kind]) for kind in (TYPE_SECTION, FUNCTION_SECTION, CODE_SECTION))
        parameters = [(types.read(1), read_sized(types), read_sized(types))[1] for _ in range(read_number(types))]
        signatures = [parameters[read_number(typed)] for _ in range(read_number(typed))]
        read_number(bodies)
        self.functions = [Function.read(signature, read_sized(bodies)) for signature in signatures]

    def content(self) -> bytes:
        sections = self.sections | {CODE_SECTION: vector([sized(function.body()) for function in self.functions])}
        return self.header + b"".join(bytes([kind]) + sized(section) for kind, section in sections.items())
