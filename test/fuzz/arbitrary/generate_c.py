"""The same kind of program in C, with its own ways to reach an array."""

import random
import re

from generate import HEADERS, Loop

SPELLINGS = {
    "X[K]": "",
    "w.X[K]": "",
    "(*element(X, K))": "",
    "(*(X + (K)))": "",
    "shifted_X[K]": "register U* shifted_X = X + w.s % 2;",
    "picked_X[K]": "U* picked_X = w.t % 2 ? a : X;",
    "grid_X[(K) / four][(K) % four]": "U (*grid_X)[four] = (void*)X;",
    "fixed_X[(K) / 4][(K) % 4]": "int once_X = 4; U (*fixed_X)[once_X++] = (void*)X;",
    "((U (*)[half])X)[(K) / half][(K) % half]": "",
    "(*cell(half, (void*)X, K))": "",
    "(struct table){X}.cells[K]": "",
    "table_X.cells[K]": "struct table table_X = {.cells = X};",
    "rows_X[(K) / 4][(K) % 4]": "U* rows_X[n / 2 + 4]; for (int k = 0; k < n / 2 + 4; ++k) rows_X[k] = X + 4 * k;",
}
CALLS = {
    "rules[i % 2](V)": "U (*rules[])(U) = {tripled, flipped};",
    "branch_out(V, i % 9)": "",
    "through_heap(V, i * 9 % 50)": "",
}
OWN_HEADERS = [
    "for (outer = 1; outer < n; outer++) { const int i = outer;",
    "for (U* each = c + 1; each != c + n; ++each) { const long i = each - c;",
]
HOST_CODE = [
    "w.shuffled[n - 1] = w.shuffled[1];",
    "std::swap(w.shuffled[1], w.shuffled[n / 2]);",
    "memcpy(w.shuffled, w.previous, n * sizeof(U));",
    "for (int k = 0; k < n; k += 3) a[k] += b[k + 1];",
    "s += a[n - 1] + c[1] + outer;",
    "half = half == 4 ? 1 : 4;",
    "step = -step;",
]
FROM_CPP = [
    (r"std::(min|max|swap)(<\w+>)?", r"generic_\1"),
    (r"std::", ""),
    (r"\b(U|long|size_t)\(", r"(\1)("),
    (r"add_in_steps\(", "add_in_steps(&"),
    (r"U& r = (.*?); r = r \* 3", r"U* r = &\1; *r = *r * 3"),
]


class LoopInC(Loop):
    spellings, calls = SPELLINGS, CALLS

    def __init__(self, rng: random.Random, declarations: dict[str, None]) -> None:
        super().__init__(rng, declarations)
        self.stays_cpp = False

    def pattern(self) -> str:
        text = super().pattern()
        return self.pattern() if "w.log" in text else text

    def update(self) -> str:
        if self.rng.random() < 0.75:
            return super().update()
        length, value, target = (
            self.rng.choice(["half", "i % 3 + 1", "four + half", "w.repeating[i] % 300 + 1"]),
            self.value(),
            self.element(),
        )
        fill = f"for (int k = 0; k < {length}; ++k) own[k] = {value} + k;"
        return self.rng.choice(
            [
                f"{{ U own[{length}]; {fill} {target} = own[i % ({length})] + sizeof own; }}",
                f"{{ U first, second; {target} = first = second = {value}; {self.element()} += !first + ++second; }}",
                f"{target} = ({value} && {self.value(0)}) + ({self.condition()}) + ({self.value(0)} % 3 ?: 5);",
                f"w.packed[{self.index()}] = (struct fields){{.high = {value}}};",
                f"w.packed[{self.index()}] = w.packed[{self.index()}];",
            ]
        )


def as_c(line: str) -> str:
    for pattern, replacement in FROM_CPP:
        line = re.sub(pattern, replacement, line)
    return line


def make_body(seed: int) -> list[str]:
    """The lines of a function in which `w` is a `struct view`."""
    rng = random.Random(seed)
    declarations: dict[str, None] = {}
    lines: list[str] = []
    headers = [each for each in HEADERS if " : std::" not in each] + OWN_HEADERS
    header = rng.choice(headers)
    for _ in range(rng.choice([1, 1, 2])):
        lines += LoopInC(rng, declarations).lines(header if rng.random() < 0.7 else rng.choice(headers))
        lines += rng.sample(HOST_CODE, rng.choice([0, 1]))
    if rng.random() < 0.5:
        lines = ["for (int round = 0; round < 3; ++round) {", *(f"  {line}" for line in lines), "}"]
    start = [
        "const int n = w.n, four = w.s + 1;",
        "int half = w.s + 1, step = w.t - 4, outer = 0, placed = 0, top = 0;",
        "U s = w.s, t = w.t, *a = w.a, *b = w.b, *c = w.c;",
    ]
    return [as_c(line) for line in [*start, *filter(None, declarations), *lines, "w.s = s, w.t = t;"]]
