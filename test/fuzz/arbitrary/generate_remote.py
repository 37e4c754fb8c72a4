"""The programs of generate.py, with helpers that are in other files."""

import generate
from generate import SPELLINGS, STATE


class Loop(generate.Loop):
    state = [*STATE, "next_remote_ticket()", "next_remote_ticket()"]
    spellings = {
        "X[K]": "",
        "pointer_X[K]": SPELLINGS["pointer_X[K]"],
        "table_X(K)": SPELLINGS["table_X(K)"],
        "remote_element(X, K)": "",
        "remote_X(w, K)": "",
        "aimed(name_X, K)": "const char name_X = 'X'; aim(name_X, X);",
        "hidden_X[K]": "const remote_table hidden_X(X);",
        "(*element_in_c({start_X, long(K)}))": "U* start_X = X.data();",
    }


def make_body(seed: int) -> list[str]:
    return generate.make_body(seed, Loop)
