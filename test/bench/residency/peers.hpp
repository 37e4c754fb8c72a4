#pragma once

/// Copies both grids up, runs the steps, and copies both down.
void peer_jacobi(float* now, float* next, float* now_on_device, float* next_on_device, int side, int steps);
