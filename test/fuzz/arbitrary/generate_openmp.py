"""Writes conforming OpenMP programs. Each has one result for a given number of threads, whatever their timing."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field

from generate import DISTINCT, OTHERS

PREAMBLE = """#include <omp.h>
namespace {
struct extent { U low, high; };
#pragma omp declare reduction(widen : extent : omp_out = extent{std::min(omp_out.low, omp_in.low), \\
    std::max(omp_out.high, omp_in.high)}) initializer(omp_priv = extent{~0U, 0})
U own_row[4], own_sum;
#pragma omp threadprivate(own_row, own_sum)
}"""

# The directives before the loop, with a bar between them.
COMBINED = ["parallel for", "parallel for", "parallel for simd", "parallel|for"]
IN_REGION = ["region", "region", "orphan"]
# After a taskloop with a reduction outside any region, the runtime of GCC 12 may hang in a later region.
UNSCHEDULED = ["parallel loop", "parallel|single|taskloop", "parallel master taskloop"]
OFFLOADED = ["target teams distribute parallel for", "target teams distribute", "target parallel for"]
OFFLOADED += ["target|teams distribute parallel for simd", "target teams loop", "target|parallel for"]
SCHEDULES = ["", "", "", "static", "static, 1", "static, 7", "dynamic", "dynamic, 5", "guided", "auto"]
HEADERS = ["for (int i = 1; i < n; ++i)", "for (long i = n - 1; i >= 1; --i)", "for (int i = 1; i < n; i += 2)"]
FOLDS = {
    "+": ["X += V;", "X = X + V;", "X -= V;", "if (V % 3) ++X;"],
    "*": ["X *= V | 1;"],
    "^": ["X ^= V;"],
    "|": ["X |= 1U << V % 20;"],
    "&": ["X &= ~(1U << V % 20);"],
    "max": ["X = std::max<U>(X, V);", "if (V > X) X = V;"],
    "min": ["X = V < X ? V : X;"],
    "||": ["if (V % 500 == 1) X = 1;", "X = X || V == 7;"],
    "&&": ["X = X && V != 9;"],
}


@dataclass
class Construct:
    """One loop, with what its features need around it. The loop reads `b` and `c`, and writes `a`."""

    rng: random.Random
    kind: str
    schedule: str = ""
    header: str = ""
    home: str = ""
    outside: list[str] = field(default_factory=list)
    before: list[str] = field(default_factory=list)
    body: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    results: list[str] = field(default_factory=list)
    clauses: list[str] = field(default_factory=list)
    team: list[str] = field(default_factory=list)
    mapped: list[str] = field(default_factory=list)

    @property
    def has_team(self) -> bool:
        """Whether the host's threads share it under a schedule."""
        return self.kind in COMBINED + IN_REGION

    @property
    def may_call(self) -> bool:
        """Whether its body may have directives and OpenMP's routines."""
        return "simd" not in self.kind and not self.kind.endswith(" loop")

    @property
    def is_fixed(self) -> bool:
        return self.has_team and self.may_call and self.schedule.startswith("static")

    def value(self) -> str:
        def element() -> str:
            return f"{self.rng.choice('bc')}[{self.rng.choice(DISTINCT + OTHERS).replace('w.', '')}]"

        return self.rng.choice([element(), f"({element()} {self.rng.choice('+^*')} {element()})", "U(i)"])

    def declare(self, text: str, clause: str = "") -> str:
        """X in `text` gets a new name, which is returned."""
        name = f"v{len(self.outside)}"
        self.outside.append(text.replace("X", name))
        if clause:
            self.clauses.append(clause.replace("X", name))
        return name

    def add(self, name: str, *lines: str) -> None:
        value = self.value()
        self.body += [line.replace("X", name).replace("V", value).replace("OUT", f"a[{self.home}]") for line in lines]

    def show(self, *values: str) -> None:
        self.results += [f"w.log.push_back({each});" for each in values]

    def show_all(self, name: str) -> None:
        self.results.append(f"w.log.insert(w.log.end(), std::begin({name}), std::end({name}));")


def private_scalar(c: Construct) -> None:
    name = c.declare("U X = 11;", "private(X)")
    c.add(name, c.rng.choice(["X = V; OUT += X;", "if (V % 2) X = V; OUT ^= 5; if (V % 2) OUT += X;"]))
    c.show(name)


def private_array(c: Construct) -> None:
    clause = "private(X)" if c.kind.endswith(" loop") else c.rng.choice(["private(X)", "firstprivate(X)"])
    name = c.declare("U X[4] = {1, 2, 3, 4};", clause)
    c.add(name, "for (int k = 0; k < 4; ++k) X[k] = V + k;", f"OUT += X[{c.rng.choice(['2', 'i % 4', 'V % 4'])}];")
    c.show_all(name)


def first_private(c: Construct) -> None:
    if not c.kind.endswith(" loop"):
        name = c.declare("U X = w.s;", "firstprivate(X)")
        c.add(name, c.rng.choice(["OUT += X;", "X = V; OUT += X;", "OUT += X++;"][: 3 if c.is_fixed else 2]))
        c.show(name)


def last_private(c: Construct) -> None:
    if not c.kind.endswith(" loop"):
        name = c.declare("U X = 2;", "lastprivate(X)")
        c.add(name, "X = V;")
        c.mapped.append(name)
        c.show(name)


def reduction(c: Construct) -> None:
    # GCC 12 combines the copies of tasks bit by bit under the logical operators.
    symbol = c.rng.choice([each for each in FOLDS if "taskloop" not in c.kind or each not in ("&&", "||")])
    name = c.declare(f"U X = {c.rng.choice(['0', '1', '900'])};", f"reduction({symbol} : X)")
    forms = [*FOLDS[symbol], "if (i == 5) X = V;"]
    if c.is_fixed and any(each.startswith("num_threads") for each in c.team):
        forms += ["X = V;", "X = X * 3 + V;", "OUT += X += V;"]
    c.add(name, c.rng.choice(forms))
    c.mapped.append(name)
    c.show(name)


def array_reduction(c: Construct) -> None:
    if c.has_team and c.may_call:
        symbol = c.rng.choice(["+", "max", "^"])
        name = c.declare("U X[8] = {5, 6};", f"reduction({symbol} : {c.rng.choice(['X', 'X[0:8]', 'X[1:5]'])})")
        c.add(f"{name}[1 + b[i] % 5]", c.rng.choice(FOLDS[symbol]))
        c.show_all(name)


def declared_reduction(c: Construct) -> None:
    if c.has_team and c.may_call:
        name = c.declare("extent X{500, 501};", "reduction(widen : X)")
        c.add(name, "X.low = std::min<U>(X.low, V), X.high = std::max<U>(X.high, V);")
        c.show(f"{name}.low", f"{name}.high")


def exclusive(c: Construct) -> None:
    if c.may_call and "target" not in c.kind and "taskloop" not in c.kind:
        name = c.declare("U X[8] = {};")
        ticket = ["{ U ticket;", "#pragma omp atomic capture", "ticket = X[0]++;", "#pragma omp atomic"]
        forms = [
            ["#pragma omp atomic", "X[V % 8] += 3;"],
            ["#pragma omp critical", "if (V > X[1]) X[1] = V;"],
            [*ticket, "X[1] += ticket; }"],
        ]
        c.add(name, *c.rng.choice(forms))
        c.show_all(name)


def inner_loop(c: Construct) -> None:
    if c.may_call:
        inner = c.rng.choice(["simd", "parallel for"])
        directive = f"#pragma omp {inner} reduction(+ : sum) private(term)"
        loop = "for (k = 0; k < 3; ++k) { term = V + k; sum += term; }"
        c.add("", "if (i < 20) { U sum = 4, term = 9; int k = 7;", directive, loop, "OUT += sum + term + k; }")


def promised_order(c: Construct) -> None:
    """A chain through memory, which only the order within a chunk or a team of one keeps free of races."""
    alone = any(each in ("num_threads(1)", "if(n < 0)") for each in c.team)
    if c.has_team and c.may_call and c.header == HEADERS[0] and (alone or c.schedule in ("static, 7", "dynamic, 5")):
        name = c.declare("numbers X(n);")
        start = "i == 1" if alone else f"i % {c.schedule[-1]} == 1"
        c.add(name, f"X[i] = X[{start} ? i : {c.rng.choice(['i - 1', 'previous[i]'])}] + V;")
        c.show_all(name)


def thread_number(c: Construct) -> None:
    if not (c.has_team and c.may_call):
        return
    name, me = c.declare("numbers X(64 * 4);"), "omp_get_thread_num()"
    if c.kind in IN_REGION and c.rng.random() < 0.5:
        c.before.append(f"const int me{name} = {me};")
        me = f"me{name}"
    kind = c.rng.randrange(3 if c.is_fixed else 2)
    if kind == 0:
        c.add(name, f"X[{me} * 4 + {c.rng.choice(['0', 'V % 4'])}] += V;")
        c.results.append(f"for (const U part : {name}) w.t += part;")
        if c.is_fixed:
            c.show_all(name)
    elif kind == 1:
        c.add(name, f"for (int k = 0; k < 4; ++k) X[{me} * 4 + k] = V * k;", f"OUT += X[{me} * 4 + 3];")
    else:
        c.add(name, f"OUT += {me} + omp_get_num_threads();")


def thread_private(c: Construct) -> None:
    if c.has_team and c.may_call:
        c.add("", "for (int k = 0; k < 4; ++k) own_row[k] = V - k;", f"OUT += own_row[{c.rng.choice(['1', 'i % 4'])}];")
    if c.kind in IN_REGION and c.rng.random() < 0.5 and "own_sum = 0;" not in c.before:
        c.before.append("own_sum = 0;")
        c.add("", "own_sum += V;")
        c.after += ["#pragma omp atomic", "w.s += own_sum;"]


def own_variable(c: Construct) -> None:
    if c.kind not in IN_REGION:
        return
    name = c.declare("U X = 0;")
    own = f"own{name}"
    forms = [
        (f"U {own} = 0;", "X += V;", ["#pragma omp critical", f"{name} += {own};"]),
        (f"U {own}[3] = {{}};", "++X[V % 3];", ["#pragma omp critical", f"{name} += {own}[0] * 5 + {own}[2];"]),
        (f"U {own}[3];", "X[0] = V, X[1] = 2, X[2] = i; OUT += X[i % 3];", []),
        (f"numbers {own}(3);", "for (int k = 0; k < 3; ++k) X[k] = V + k; OUT += X[0] ^ X[2];", []),
        (f"const U {own} = n * 3;", "OUT += X;", ["#pragma omp atomic", f"++{name};"]),
    ]
    if c.is_fixed:
        forms += [
            (f"U {own} = 0;", "X += V;", ["#pragma omp critical", f"{name} = std::max({name}, {own});"]),
            (f"const U {own} = omp_get_thread_num();", "OUT += X;", []),
            (f"U {own} = 0;", "OUT += X += V;", []),
        ]
    start, line, end = c.rng.choice(forms)
    c.before.append(start)
    c.add(own, line)
    c.after += end
    c.show(name)


def count_then_fill(c: Construct) -> None:
    """g++ gives each thread the same share of two loops that have no schedule."""
    if c.kind in IN_REGION and c.schedule in ("", "static"):
        starts, kept, test = c.declare("numbers X(65);"), c.declare("numbers X(n);"), f"if ({c.value()} % 3 == 0)"
        c.before.append(f"U count{kept} = 0;")
        c.body.append(f"{test} ++count{kept};")
        c.after += [f"{starts}[omp_get_thread_num()] = count{kept};", "#pragma omp barrier", f"U next{kept} = 0;"]
        c.after.append(f"for (int t = 0; t < omp_get_thread_num(); ++t) next{kept} += {starts}[t];")
        c.after += [f"#pragma omp for {f'schedule({c.schedule})' if c.schedule else ''}"]
        c.after.append(f"{c.header} {test} {kept}[next{kept}++] = i;")
        c.show_all(kept)


FEATURES: list[Callable[[Construct], None]] = [private_scalar, private_array, first_private, last_private, reduction]
FEATURES += [reduction, array_reduction, declared_reduction, exclusive, inner_loop, promised_order, promised_order]
FEATURES += [thread_number, thread_private, own_variable, own_variable, count_then_fill]


def directives_of(c: Construct) -> list[str]:
    """Without the region of a loop that has one."""
    clauses = [*c.clauses, *([f"schedule({c.schedule})"] if c.schedule else [])]
    if c.kind in IN_REGION:
        return [" ".join(["#pragma omp for", *clauses, *(["nowait"] if c.rng.random() < 0.3 else [])])]
    parts = [[each] for each in c.kind.split("|")]
    parts[0] += c.team + ([f"map(tofrom : {', '.join(c.mapped)})"] if "target" in c.kind and c.mapped else [])
    parts[-1] += clauses
    return [" ".join(["#pragma omp", *each]) for each in parts]


def make_construct(rng: random.Random) -> list[str]:
    c = Construct(rng, rng.choice(rng.choice([COMBINED, COMBINED, IN_REGION, IN_REGION, UNSCHEDULED, OFFLOADED])))
    c.header, c.home = rng.choice(HEADERS[:1] + HEADERS), rng.choice(DISTINCT).replace("w.", "")
    if c.has_team:
        c.schedule = rng.choice(SCHEDULES)
        c.team = rng.choice([[], [], ["num_threads(3)"], ["num_threads(1)"], ["if(n < 0)"], ["if(n > 100)"]])
    c.add("", "OUT = OUT * 3 + V;")
    for feature in rng.sample(FEATURES, rng.choice([1, 2, 3, 4])):
        feature(c)
    lines = [*directives_of(c), f"{c.header} {{", *c.body, "}"]
    region = " ".join(["#pragma omp parallel", *c.team])
    if c.kind in IN_REGION:
        lines = [*c.before, *lines, *c.after]
    # The clauses of an orphan may not list what its lambda captures.
    if c.kind == "orphan" and not c.clauses:
        lines = ["const auto work = [&](U* a, int half) {", *lines, "};", region, "work(a, half);"]
    elif c.kind in IN_REGION:
        lines = [region, "{", *lines, "}"]
    return ["{", *c.outside, *lines, *c.results, "}"]


def make_body(seed: int) -> list[str]:
    """The lines of a function that takes `world& w`."""
    rng = random.Random(seed)
    start = ["const int n = w.n, half = w.s + 1;", "U *a = w.a->data(), *b = w.b->data(), *c = w.c->data();"]
    start += [f"const U* {name} = w.{name}.data();" for name in ("shuffled", "repeating", "once_repeated", "previous")]
    return start + [line for _ in range(rng.choice([1, 1, 2])) for line in make_construct(rng)]
