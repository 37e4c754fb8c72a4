// Checking mode is measured against serial loops on the host, whatever the device is.
#pragma once

void serial_saxpy(float* y, const float* x, float a, int n);
void serial_scatter(float* out, const float* in, const int* place, int n);
void serial_product(float* c, const float* a, const float* b, int n);
