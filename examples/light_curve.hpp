/// A star's brightness over time, read from a file or made up.
#pragma once

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <functional>
#include <numbers>
#include <optional>
#include <random>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

struct light_curve {
  std::vector<double> time, value, weight; // days, magnitudes, 1 / error^2

  void add(double day, double magnitude, double error) {
    time.push_back(day);
    value.push_back(magnitude);
    weight.push_back(1 / (error * error));
  }

  /// Starts the times at zero, and centres the values on their weighted mean.
  void centre() {
    const double start = std::ranges::min(time);
    double sum = 0, total_weight = 0;
    for (std::size_t p = 0; p < time.size(); ++p) {
      sum += weight[p] * value[p];
      total_weight += weight[p];
    }
    for (double& day : time) day -= start;
    for (double& magnitude : value) magnitude -= sum / total_weight;
  }
};

/// Noisy measurements at random times over 1,000 days.
inline light_curve make_light_curve(double period_hours, int points = 250) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> days(0, 1000);
  std::normal_distribution<double> noise(0, 0.05);
  light_curve curve;
  for (int p = 0; p < points; ++p) {
    const double day = days(random);
    curve.add(day, 16 + 0.2 * std::sin(2 * std::numbers::pi * 24 * day / period_hours) + noise(random), 0.05);
  }
  curve.centre();
  return curve;
}

namespace table {

using row = std::vector<std::string>;

/// The cells of a line, in lower case and without quotes or spaces.
inline row split(const std::string& line) {
  const std::string separators = ";\t|, ";
  const std::size_t first = separators.find_first_of(line);
  row cells(1);
  bool quoted = false;
  for (const unsigned char c : line) {
    if (c == '"') quoted = !quoted;
    else if (!quoted && first != std::string::npos && char(c) == separators[first]) {
      if (c != ' ' || !cells.back().empty()) cells.emplace_back();
    } else if (!std::isspace(c)) cells.back() += char(std::tolower(c));
  }
  // Spaces cannot hold the place of an empty cell.
  if (first == separators.find(' ') && cells.back().empty()) cells.pop_back();
  return cells;
}

/// How many cells there are, without the empty ones at the end.
inline std::size_t filled_width(const row& cells) {
  return cells.rend() - std::find_if_not(cells.rbegin(), cells.rend(), std::mem_fn(&std::string::empty));
}

/// As people, spreadsheets, R and Python write a value that they lack.
inline bool is_missing(const std::string& cell) {
  constexpr std::array marks{"", "-", "--", "?", "na", "n/a", "#n/a", "nan", "-nan", "null", "none"};
  return std::ranges::find(marks, cell) != marks.end();
}

/// A finite number with a decimal point or a decimal comma.
inline std::optional<double> number(std::string cell) {
  std::ranges::replace(cell, ',', '.');
  double value = 0;
  const char* end = cell.data() + cell.size();
  const auto [stop, problem] = std::from_chars(cell.data() + cell.starts_with('+'), end, value);
  return problem == std::errc() && stop == end && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

/// Where the time, the magnitude and the error are: as a header names them, or else in that order.
struct layout {
  std::array<std::size_t, 3> column{0, 1, 2};
  std::size_t width = 3;

  /// Any other text above the numbers, such as a title, changes nothing.
  void read_header(const row& names) {
    std::array<std::vector<std::size_t>, 3> found;
    for (std::size_t c = 0; c < names.size(); ++c) {
      const auto has = [&](const char* part) { return names[c].find(part) != std::string::npos; };
      if (has("err") || has("sig") || has("unc")) found[2].push_back(c);
      else if (has("mag")) found[1].push_back(c);
      else if (names[c] == "t" || has("time") || has("jd") || has("day")) found[0].push_back(c);
    }
    if (std::ranges::all_of(found, [](const auto& columns) { return columns.size() == 1; }))
      *this = {{found[0][0], found[1][0], found[2][0]}, filled_width(names)};
  }

  /// A title, a header or a remark.
  bool is_text(const row& cells) const {
    const auto is_number = [](const std::string& cell) { return number(cell).has_value(); };
    const auto numbers = std::ranges::count_if(cells, is_number);
    const auto words = std::ssize(cells) - numbers - std::ranges::count_if(cells, is_missing);
    const auto is_value = [&](std::size_t c) {
      return c < cells.size() && (is_number(cells[c]) || is_missing(cells[c]));
    };
    return (numbers < words || numbers < 2) && (numbers == 0 || !std::ranges::all_of(column, is_value));
  }

  /// Nothing if one of the three is missing. In a row that is too short, any of them may be.
  std::optional<std::array<double, 3>> read(const row& cells) const {
    if (filled_width(cells) > width)
      throw std::runtime_error("expected " + std::to_string(width) + " values with the time, magnitude and error, " +
                               "but found " + std::to_string(filled_width(cells)));
    if (cells.size() < width || std::ranges::any_of(column, [&](std::size_t c) { return is_missing(cells[c]); }))
      return std::nullopt;
    std::array<double, 3> values{};
    for (int k = 0; k < 3; ++k) {
      const std::optional<double> value = number(cells[column[k]]);
      if (!value) throw std::runtime_error("'" + cells[column[k]] + "' is not a number");
      values[k] = *value;
    }
    if (values[2] <= 0) throw std::runtime_error("the error must be above zero, but is " + cells[column[2]]);
    return values;
  }
};

} // namespace table

/// Reads rows of time in days, magnitude and error. Skips those that lack one, and says how many on standard error.
/// Throws std::runtime_error, with the line at fault.
inline light_curve read_light_curve(const std::string& path) {
  std::ostringstream contents;
  if (!(contents << std::ifstream(path).rdbuf())) throw std::runtime_error(path + ": cannot be read, or is empty");
  std::string text = contents.str();
  if (text.find('\0') != std::string::npos) throw std::runtime_error(path + ": is not UTF-8 text; save it as CSV");
  std::istringstream lines(text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text);
  const char line_end = text.find('\n') == std::string::npos ? '\r' : '\n';

  light_curve curve;
  table::layout layout;
  std::string line;
  std::vector<int> skipped;
  for (int line_number = 1; std::getline(lines, line, line_end); ++line_number) {
    const table::row cells = table::split(line);
    if (table::filled_width(cells) == 0) continue;
    const bool is_text = layout.is_text(cells);
    if (is_text && curve.time.empty()) {
      layout.read_header(cells);
      continue;
    }
    // A remark, or a row that was put aside. A spreadsheet's #N/A is neither.
    if (cells[0].starts_with('#') && !table::is_missing(cells[0]) && (is_text || table::number(cells[0].substr(1))))
      continue;
    try {
      if (const auto values = layout.read(cells)) curve.add((*values)[0], (*values)[1], (*values)[2]);
      else skipped.push_back(line_number);
    } catch (const std::runtime_error& problem) {
      throw std::runtime_error(path + ":" + std::to_string(line_number) + ": " + problem.what());
    }
  }
  if (!skipped.empty())
    std::fprintf(stderr, "%s: skipped %zu of %zu rows for a missing value, the first on line %d\n", path.c_str(),
                 skipped.size(), skipped.size() + curve.time.size(), skipped[0]);
  if (curve.time.size() < 5) throw std::runtime_error(path + ": needs at least 5 rows of time,magnitude,error");
  if (std::ranges::min(curve.value) == std::ranges::max(curve.value))
    throw std::runtime_error(path + ": the magnitude never changes, so there is no period");
  curve.centre();
  return curve;
}
