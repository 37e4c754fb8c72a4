"""Calls the module that distances.cpp makes, and checks it against NumPy."""

import sys

import distances
import numpy as np

random = np.random.default_rng(1)
points = random.random((20_000, 3), dtype=np.float32)
centres = random.random((100, 3), dtype=np.float32)

nearest = distances.nearest(points, centres)
print("the first points are nearest to centres", nearest[:8])

# Two centres can tie within rounding, so the distances are compared and not the indices.
least = np.linalg.norm(points[:, None] - centres, axis=2).min(axis=1)
if not np.allclose(np.linalg.norm(points - centres[nearest], axis=1), least):
    sys.exit("NumPy finds nearer centres")
