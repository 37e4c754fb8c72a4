"""Writes programs with no thought of what pcc recognises. They have no undefined behaviour, and exact results."""

import random
import re

MARK = "/*mark*/"

# Ways to reach element K of array X, each with the declaration that it needs.
SPELLINGS = {
    "X[K]": "",
    "X.at(K)": "",
    "X.data()[K]": "",
    "(*w.X)[K]": "",
    "element(X, K)": "",
    "pointer_X[K]": "U* pointer_X = X.data();",
    "late_X[K]": "U* late_X; late_X = X.data();",
    "shifted_X[K]": "U* shifted_X = X.data() + w.s % 2;",
    "picked_X[K]": "U* picked_X = (w.t % 2 ? a : X).data();",
    "(*(iterator_X + (K)))": "auto iterator_X = X.begin();",
    "span_X[K]": "std::span<U> span_X(X);",
    "table_X(K)": "table table_X{&X};",
    "owned_X->get(K)": "auto owned_X = std::make_unique<table>(&X);",
    "shared_X[K]": "std::shared_ptr<U[]> shared_X(w.X, X.data());",
    "lambda_X(K)": "auto lambda_X = [&](long k) -> U& { return X[k]; };",
    "rows_X[(K) / 4][(K) % 4]": "std::vector<U*> rows_X; for (int k = 0; k < 2 * n + 12; k += 4) "
    "rows_X.push_back(&X[k]);",
    "virtual_X->get(X, K)": "auto virtual_X = make_accessor(w.t);",
    "erased_X(K)": "std::function<U&(long)> erased_X = table{&X};",
    "descend(X.data(), K)": "",
}
# Functions of the value V, likewise.
CALLS = {
    "uniform_a->apply(V)": "auto uniform_a = make_accessor(w.s + n);",
    "varying_a[i]->apply(V)": "std::vector<std::shared_ptr<accessor>> varying_a; "
    "for (int k = 0; k < n; ++k) varying_a.push_back(make_accessor(k));",
    "rules_a[i % 2](V)": "U (*rules_a[])(U) = {tripled, flipped};",
    "branch_out(V, i % 40)": "",
    "through_heap(V, i * 9 % 500)": "",
}
INDICES = ["w.shuffled", "w.repeating", "w.once_repeated", "w.previous"]
# For i in [1, n). The first kind never gives an element twice.
DISTINCT = ["i", "i", "i", "i - 1", "i + 1", "i + n", "2 * i", "2 * i + 1", "n - i", "(i ^ 1)", "w.shuffled[i]"]
DISTINCT += ["i / half * 2 * half + i % half", "i / half * 2 * half + i % half + half", "w.shuffled[w.shuffled[i]]"]
OTHERS = [
    "i / 2",
    "i % 7",
    "0",
    "n / 2",
    "i * 6 % n",
    "(i | 1)",
    "std::min<long>(i, n - 3)",
    "(i & ~2)",
    "i - i % half",
]
OTHERS += [f"{name}[i]" for name in INDICES] + ["w.previous[w.previous[i]]", "w.repeating[i - 1]"]
HEADERS = [
    "for (int i = 1; i < n; ++i) {",
    "for (int i = 1; i < n; ++i) {",
    "for (long i = n - 1; i >= 1; --i) {",
    "for (int i = 1; i < n; i += 2) {",
    "for (unsigned u = n; u-- > 1;) { const int i = u;",
    "for (std::size_t u = 1; u != std::size_t(n); ++u) { const long i = u;",
    "for (long far = w.far + 1; far < w.far + n; ++far) { const long i = far - w.far;",
    "for (int i = step > 0 ? 1 : n - 1; i != (step > 0 ? n : 0); i += step) {",
    "for (U& each : std::span(c).subspan(1, n - 1)) { const long i = &each - c.data();",
]
HOST_CODE = [
    "w.shuffled[n - 1] = w.shuffled[1];",
    "std::swap(w.shuffled[1], w.shuffled[n / 2]);",
    "w.once_repeated = w.shuffled;",
    "std::memcpy(w.shuffled.data(), w.previous.data(), n * sizeof(U));",
    "for (int k = 0; k < n; k += 3) a[k] += b[k + 1];",
    "s += a[n - 1] + c[1];",
    "std::reverse(b.begin(), b.end());",
    "half = half == 4 ? 1 : 4;",
    "step = -step;",
]
STATE = ["next_ticket()", "next_own_ticket()", "next_hidden_ticket()", "U(std::rand())"]


class Loop:
    """Most accesses go to one element of each array, so that many loops are independent and others nearly so."""

    spellings, calls = SPELLINGS, CALLS
    state = STATE

    def __init__(self, rng: random.Random, declarations: dict[str, None]) -> None:
        self.rng, self.declarations = rng, declarations
        self.stays_cpp = rng.random() < 0.3
        self.has_patterns = not self.stays_cpp and rng.random() < 0.5
        self.makes_calls = rng.random() < 0.3
        self.straying = rng.choice([0, 0.1, 0.1, 0.3])
        self.home = rng.choice(DISTINCT if rng.random() < 0.8 else OTHERS)
        self.spelling = rng.choice(list(self.spellings)) if rng.random() < 0.5 else "X[K]"
        self.locals = ["U(i)"]

    def strays(self) -> bool:
        return self.rng.random() < self.straying

    def index(self) -> str:
        if not self.strays():
            return self.home
        kind = self.rng.random()
        if kind < 0.12:
            return f"{self.element()} % n"
        if kind < 0.24:
            return f"({self.condition()} ? long({self.index()}) : long({self.rng.choice(DISTINCT)}))"
        return self.rng.choice(DISTINCT + OTHERS + ["i - 1"] * 5)

    def element(self) -> str:
        name = self.rng.choice("aabc")
        spelling = self.rng.choice(list(self.spellings)) if self.strays() else self.spelling
        self.declarations[self.spellings[spelling].replace("X", name)] = None
        return spelling.replace("X", name).replace("K", self.index())

    def field(self) -> str:
        return f"w.packed[{self.index()}].{self.rng.choice(['low', 'high'])}"

    def value(self, depth: int = 2) -> str:
        kind = self.rng.random()
        if depth > 0 and kind < 0.4:
            return f"({self.value(depth - 1)} {self.rng.choice('+-*^')} {self.value(depth - 1)})"
        if depth > 0 and kind < 0.45:
            return f"({self.condition()} ? {self.value(depth - 1)} : {self.value(0)})"
        if depth > 0 and kind < 0.6 and self.makes_calls:
            call = self.rng.choice(list(self.calls))
            self.declarations[self.calls[call]] = None
            return call.replace("V", self.value(depth - 1))
        if self.strays() and kind > 0.7:
            return self.rng.choice(["s", "t", f"U(w.flags[{self.index()}])", f"U({self.field()})"])
        return self.element() if self.rng.random() < 0.7 else self.rng.choice([*self.locals, "7U"])

    def condition(self) -> str:
        kind = self.rng.random()
        if kind < 0.3:
            return self.rng.choice(["i % 3 != 0", "i > n / 2", "i == n - 2", "n > 5"])
        return (
            f"{self.value(0)} % {self.rng.choice('239')} != 0" if kind < 0.8 else f"{self.value(0)} < {self.value(0)}"
        )

    def update(self) -> str:
        rng, target, value = self.rng, self.element(), self.value()
        bit = self.index()
        word = f"w.words[({bit}) / 64]"
        common = [f"{target} = {value};"] * 4 + [f"{target} {rng.choice('+-*^|&')}= {value};"] * 2
        rare = [
            f"{target} = std::max<U>({target}, {value});",
            f"if ({value} < {target}) {target} = {value}, {self.element()} = i;",
            f"add_in_steps({target}, {value});",
            f"std::swap({target}, {self.element()});",
            f"{{ U& r = {target}; r = r * 3 + {value}; }}",
            f"{{ U rank = {target}++; {self.element()} = rank; }}",
            f"std::memmove(&{target}, &{self.element()}, sizeof(U));",
            f"for (int k = 0; k < {rng.choice(['2', 'half', 'i % 3'])}; ++k) a[{self.index()} + k] += {value};",
            f"for (int k = 0; k < half; ++k) c[k] = {value}; {target} = c[{rng.choice(['0', 'i % 4', '3'])}];",
            f"w.flags[{bit}] = {self.condition()};",
            f"{self.field()} {rng.choice(['=', '+='])} {value};",
            f"if ({self.condition()}) {word} |= 1UL << ({bit}) % 64; else {word} &= ~(1UL << ({bit}) % 64);",
            f"{rng.choice(INDICES)}[{self.index()}] = {value} % n;",
            f"s {rng.choice(['+=', '+=', '^=', '='])} {value};",
            f"if ({value} > s) s = {value}, t = i;",
        ]
        if self.stays_cpp:
            rare += [f"w.texts[{bit}] {each} std::to_string({value}) + std::string(20, '.');" for each in ("=", "+=")]
            ticket = f"{{ U ticket = {rng.choice(self.state)}; {target} += ticket; }}"
            rare += [f"w.log.push_back({value});", ticket] * 2
        return rng.choice(common if rng.random() < 0.6 else rare)

    def pattern(self) -> str:
        """A scan, output that one places, or an early exit."""
        rng, value, test = self.rng, self.value(1), self.condition()
        running = rng.choice("st")
        fold = rng.choice([*(f"{running} {each}= {value};" for each in "++-*^|"), f"s = std::max<U>(s, {value});"])
        fold = rng.choice([fold, fold, f"if ({test}) {fold}", f"if ({test}) {running} = {self.value(0)}; {fold}"])
        reading = f"{self.element()} = {running} + {self.value(0)};"
        name, step = rng.choice("abc"), rng.choice(["i - 1", "i - 1", "i + 1"])
        leave = rng.choice(["break;", "break;", "{ w.s = s, w.t = t + i; return; }"])
        rare = rng.choice([f"{value} % 61 == 0", f"{running} % 127 == 5", "i == n - 3", "placed == n / 3"])
        return rng.choice(
            [
                f"{fold} {reading}",
                f"{reading} {fold}",
                f"{fold} if (s % 3 == 0) t += s;",
                f"{name}[i] = {name}[{step}] {rng.choice('+^')} {value};",
                f"if ({test}) w.output[placed++] = {value};",
                f"if ({test}) w.output[placed++] = {value}; else w.output[--top] = i;",
                f"for (U k = 0; k < {value} % 3; ++k) w.output[placed++] = k + i;",
                f"w.output[placed] = i; placed += {value} % 3;",
                f"if ({test}) w.log.push_back({value}); {self.element()} = w.log.size();",
                f"w.output[w.repeating[i] % 5 * n + w.bins[w.repeating[i] % 5]++ % n] = {value};",
                f"if ({rare}) {leave}",
                f"if ({rare}) {leave} {self.update()}",
                f"{self.update()} if ({rare}) {leave}",
            ]
        )

    def statement(self) -> str:
        if self.has_patterns and self.rng.random() < 0.7:
            return self.pattern()
        kind = self.rng.random()
        if kind < 0.15:
            return f"if ({self.condition()}) {{ {self.update()} }}"
        if kind < 0.22:
            return f"if ({self.condition()}) {{ {self.update()} }} else {{ {self.update()} }}"
        if kind < 0.27:
            return f"assert({self.value(0)} % 1000 < U(n) * 100); {self.update()}"
        if kind < 0.32:
            return f"if (!({self.condition()})) continue; {self.update()}"
        if kind < 0.42:
            name, value = f"local{len(self.locals)}", self.value()
            self.locals.append(name)
            return f"const U {name} = {value}; {self.update()}"
        return self.update()

    def lines(self, header: str) -> list[str]:
        body = []
        if self.stays_cpp:
            body.append("const U slow = dawdle(i == 1 || i == n - 1) + std::to_string(i).size();")
            self.locals += ["slow"] * 2
        body += [self.statement() for _ in range(self.rng.choice([1, 1, 2, 2, 3]))]
        if self.stays_cpp:
            body.append("if (slow == 0) std::abort();")
        attribute = '[[parallel("cpu")]]' if self.stays_cpp else "[[parallel]]"
        loop = [f"{MARK}{attribute} {header}", *(f"  {line}" for line in body), "}"]
        if not self.has_patterns:
            return loop
        return ["placed = 0, top = 12 * n;", *loop, "t += placed + top;"]


def make_body(seed: int, kind: type[Loop] = Loop) -> list[str]:
    """The lines of a function that takes `world& w`."""
    rng = random.Random(seed)
    declarations: dict[str, None] = {}
    lines: list[str] = []
    header = rng.choice(HEADERS)
    for _ in range(rng.choice([1, 1, 1, 2])):
        lines += kind(rng, declarations).lines(header if rng.random() < 0.7 else rng.choice(HEADERS))
        lines += rng.sample(HOST_CODE, rng.choice([0, 1]))
    if rng.random() < 0.5:
        lines = ["for (int round = 0; round < 3; ++round) {", *(f"  {line}" for line in lines), "}"]
    text = "\n".join(lines)
    used = [each for each in declarations if (name := re.search(r"\w+_[abc]\b", each)) and name[0] in text]
    start = [
        "const int n = w.n;",
        "int half = w.s + 1, step = w.t - 4, placed = 0, top = 0;",
        "U s = w.s, t = w.t;",
        "numbers &a = *w.a, &b = *w.b, &c = *w.c;",
    ]
    return [*start, *used, *lines, "w.s = s, w.t = t;"]


def without_mark(line: str) -> str:
    return re.sub(rf"{re.escape(MARK)}\S+ ", "", line)
