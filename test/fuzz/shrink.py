"""Makes a failing case smaller. One program holds many smaller forms of it, since a build takes seconds."""

import time
from dataclasses import replace

from batch import Failure, Program
from cases import Case
from tree import Node

FORMS_IN_A_PROGRAM = 40


def shrink(case: Case, failure: Failure, program: Program, seconds: float) -> None:
    """Leaves the smallest form as the program's source."""

    def still_failing(choices: list[list[Node]]) -> list[list[Node]]:
        forms = [replace(case, seed=k, body=Node([case.body.text_without(each)])) for k, each in enumerate(choices)]
        failures = program.translate(forms) if failure.setting is None else program.build(forms)
        if failure.setting is not None:
            failures = program.run(failure.setting)
        return [choices[k] for k in sorted({each.seed for each in failures})]

    deadline, needed = time.monotonic() + seconds, set[Node]()
    while time.monotonic() < deadline and (parts := [node for node in case.body.reducible() if node not in needed]):
        tried = sorted(parts, key=lambda node: -len(str(node)))[:FORMS_IN_A_PROGRAM]
        spare = [node for (node,) in still_failing([[node] for node in tried])]
        needed.update(set(tried) - set(spare))
        if len(spare) > 1:
            spare = max(still_failing([spare[: k + 1] for k in range(len(spare))]), key=len, default=spare[:1])
        for node in spare:
            node.parts = [node.simplest or ""]
    program.write([case])
