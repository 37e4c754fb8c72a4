#pragma once
#include <algorithm>
#include <vector>

namespace theirs {

void relax_in_region(double* now, double* next, int n, int steps);
void sparse_product(const int* starts, const int* columns, const double* values, const double* x, double* y, int rows);
void wavefront(double* table, int n);
void add_rows(const std::vector<std::vector<double>>& from, std::vector<std::vector<double>>& to);
void update_columns(double* table, int rows, int columns);
void fill_each_row(std::vector<std::vector<double>>& rows);
double steps_with_temporaries(std::size_t n);

} // namespace theirs
