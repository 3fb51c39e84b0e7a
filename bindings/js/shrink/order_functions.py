"""order_functions.py MODULE: names each function of a WebAssembly module for its place in an order that gzips well.

gzip finds a repeat only within 32 KB, so each function should follow those that it is most like. The module must have
no names. `wasm-opt --reorder-functions-by-name` then moves them.
"""

import sys
from collections import Counter, defaultdict, deque
from pathlib import Path

from binary import NAME_SECTION, Module, number, sized, vector

# Two functions are alike by the phrases of this many bytes that they share, but for those that are everywhere.
PHRASE = 6
EVERYWHERE = 40
# The bytes before a function that count. A nearer repeat takes fewer bits.
WINDOW = 20_000

FUNCTION_NAMES = 1


def order_of(bodies: list[bytes]) -> list[int]:
    """Greedily, the function with the largest share of its phrases in the window."""
    phrases = [{body[at : at + PHRASE] for at in range(len(body) - PHRASE + 1)} for body in bodies]
    holders: defaultdict[bytes, list[int]] = defaultdict(list)
    for function, held in enumerate(phrases):
        for phrase in held:
            holders[phrase].append(function)
    in_window: Counter[bytes] = Counter()
    shared = [0] * len(bodies)

    def count(function: int, step: int) -> None:
        for phrase in phrases[function]:
            in_window[phrase] += step
            if in_window[phrase] == max(step, 0) and len(holders[phrase]) < EVERYWHERE:
                for holder in holders[phrase]:
                    shared[holder] += step

    order: list[int] = []
    left = list(range(len(bodies)))
    window: deque[int] = deque()
    while left:
        best = max(left, key=lambda function: shared[function] / (len(phrases[function]) + PHRASE))
        left.remove(best)
        order.append(best)
        window.append(best)
        count(best, 1)
        while len(window) > 1 and sum(len(bodies[function]) for function in window) > WINDOW:
            count(window.popleft(), -1)
    return order


def main() -> None:
    file = Path(sys.argv[1])
    module = Module(file.read_bytes())
    order = order_of([b"".join(function.shapes()) for function in module.functions])
    places = sorted((function, place) for place, function in enumerate(order))
    names = vector([number(module.imports + function) + sized(b"f%06d" % place) for function, place in places])
    module.sections[NAME_SECTION] = sized(b"name") + number(FUNCTION_NAMES) + sized(names)
    file.write_bytes(module.content())


if __name__ == "__main__":
    main()
