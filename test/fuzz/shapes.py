"""How often each shape of nest comes up, and with which sizes."""

from collections.abc import Callable

from inner_folds import InnerFolds
from model import Scope
from nests import Nests
from tree import Parts

SMALL = [1, 2, 3, 4, 5]
MEDIUM = [7, 8, 9, 16, 17, 24, 31, 33]
LARGE_SIZES = {
    "free": [(257, 33, 7), (1000, 16, 3), (64, 130, 9), (33, 64, 40), (5000, 4, 2)],
    "stream": [(4096, 2, 5), (5003, 3, 16), (20001, 2, 3)],
    "plane": [(130, 64, 3), (65, 257, 2), (16, 1028, 4), (1030, 17, 2), (128, 128, 1)],
    "box": [(20, 36, 17), (9, 10, 130), (33, 32, 16)],
    "rows": [(2, 33000, 1), (3, 17001, 2), (2100, 16, 1), (16, 2100, 2), (100, 257, 1), (257, 132, 1), (64, 1024, 1)],
    "pairs": [(300, 257, 2), (130, 515, 1), (1100, 130, 3)],
    "product": [(65, 70, 17), (130, 64, 16), (33, 129, 33), (64, 64, 32), (3, 17, 2100), (132, 132, 8)],
    "deep product": [(65, 70, 32), (33, 129, 33), (130, 64, 40)],
}
"""For the last run of a case: values of n, m and p at which the schedules of some shapes apply."""


SHAPES: list[tuple[Callable[[InnerFolds, Scope], Parts], str]] = [
    *[(Nests.free, "free")] * 7,
    (Nests.called, "free"),
    (Nests.tiles, "free"),
    *[(Nests.imperfect, "free")] * 3,
    (Nests.scratch, "free"),
    (Nests.partial_scratch, "free"),
    (Nests.stepping, "free"),
    (Nests.private_array, "box"),
    *[(Nests.stream, "stream")] * 3,
    (Nests.elements, "stream"),
    *[(Nests.adjacent, "stream")] * 2,
    (Nests.line_stencil, "stream"),
    *[(Nests.plane, "plane")] * 3,
    (Nests.flat, "plane"),
    (Nests.filter, "plane"),
    *[(InnerFolds.all_pairs, "pairs")] * 2,
    (Nests.transpose, "plane"),
    (Nests.recurrence, "plane"),
    (Nests.plane_stencil, "plane"),
    (Nests.box_stencil, "box"),
    *[(InnerFolds.rows, "rows")] * 4,
    *[(InnerFolds.product, "product")] * 3,
    (InnerFolds.convolution, "product"),
    (InnerFolds.product_and_folds, "deep product"),
    (InnerFolds.row_scan, "plane"),
]
"""Each with the sizes that suit it."""
