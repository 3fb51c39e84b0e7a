"""Splits the locals of a function into variables, and tells which of those can share a local."""

from collections import defaultdict
from dataclasses import dataclass, field

import binary as wasm
from binary import Function, Instruction

NEVER_FALL_THROUGH = (wasm.UNREACHABLE, wasm.THROW, wasm.RETHROW, wasm.BR, wasm.BR_TABLE, wasm.RETURN)


@dataclass
class Lifetime:
    """Both are sets of `local.get`s, with a bit for each place in the code."""

    reads: int = 0
    # The reads, of any local, that wait for an earlier value at a place where this is written.
    passing: int = 0

    def clashes(self, other: "Lifetime") -> bool:
        return bool(self.reads & other.passing or other.reads & self.passing)

    def add(self, other: "Lifetime") -> None:
        self.reads |= other.reads
        self.passing |= other.passing


@dataclass
class Variable:
    """Writes of a local, with every read that can see one of them and every write that such a read can see."""

    local: int
    lifetime: Lifetime
    places: list[int]
    # It has the value that the function starts with: an argument, or zero.
    initial: bool


@dataclass
class Block:
    opcode: int
    start: int
    branches: list[int] = field(default_factory=list)
    throwers: list[int] = field(default_factory=list)


def successors_of(code: list[Instruction]) -> list[list[int]]:
    """The places that can run after each. A call is taken to reach every handler around it."""
    successors: list[list[int]] = [[] for _ in code]
    blocks = [Block(wasm.BLOCK, 0)]
    for place, instruction in enumerate(code):
        opcode, block = instruction.opcode, blocks[-1]
        if opcode in (wasm.ELSE, wasm.CATCH, wasm.CATCH_ALL):
            for source in [block.start] if opcode == wasm.ELSE else block.throwers:
                successors[source].append(place + 1)
            block.opcode = opcode
            block.branches.append(place)
            continue
        if opcode not in NEVER_FALL_THROUGH:
            successors[place].append(place + 1)
        if opcode in (wasm.BLOCK, wasm.LOOP, wasm.IF, wasm.TRY):
            blocks.append(Block(opcode, place))
        elif opcode in (wasm.END, wasm.DELEGATE):
            for source in block.branches + ([block.start] if block.opcode == wasm.IF else []):
                successors[source].append(block.start if block.opcode == wasm.LOOP else place)
            blocks.pop()
        elif opcode in (wasm.BR, wasm.BR_IF, wasm.BR_TABLE):
            for label in instruction.labels():
                blocks[-1 - label].branches.append(place)
        elif opcode in (wasm.CALL, wasm.CALL_INDIRECT, wasm.THROW, wasm.RETHROW):
            for around in blocks:
                if around.opcode == wasm.TRY:
                    around.throwers.append(place)
    return successors


def waiting_reads(code: list[Instruction], reads: list[int]) -> list[int]:
    """For each place, the reads that can see what their local holds before it."""
    successors = successors_of(code)
    own = [1 << place if opcode == wasm.GET else 0 for place, (opcode, _) in enumerate(code)]
    served = [0 if (local := instruction.local()) is None else reads[local] for instruction in code]
    waiting = [0] * (len(code) + 1)
    before: list[int] = []
    while waiting != before:
        before = waiting.copy()
        for place in reversed(range(len(code))):
            after = 0
            for successor in successors[place]:
                after |= waiting[successor]
            waiting[place] = after | own[place] if own[place] else after & ~served[place]
    return waiting


def variables_of(function: Function) -> list[Variable]:
    gets: defaultdict[int | None, list[int]] = defaultdict(list)
    sets: defaultdict[int | None, list[int]] = defaultdict(list)
    for place, instruction in enumerate(function.code):
        (gets if instruction.opcode == wasm.GET else sets)[instruction.local()].append(place)
    reads = [sum(1 << place for place in gets[local]) for local in range(len(function.types))]
    waiting = waiting_reads(function.code, reads)
    variables = []
    for local, read in enumerate(reads):
        found = [Variable(local, Lifetime(waiting[0] & read, waiting[0]), [], True)] if waiting[0] & read else []
        for place in sets[local]:
            new = Variable(local, Lifetime(waiting[place + 1] & read, waiting[place + 1]), [place], False)
            for old in [old for old in found if old.lifetime.reads & new.lifetime.reads]:
                found.remove(old)
                new.lifetime.add(old.lifetime)
                new.places += old.places
                new.initial |= old.initial
            found.append(new)
        for variable in found:
            variable.places += [place for place in gets[local] if variable.lifetime.reads >> place & 1]
        if sum(variable.lifetime.reads for variable in found) != read:
            raise ValueError("a function reads a local in code that cannot be reached")
        variables += found
    return variables
