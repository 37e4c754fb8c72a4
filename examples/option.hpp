/// European options, and their prices by the Black-Scholes formula.
#pragma once

#include <cmath>
#include <numbers>

struct option {
  double spot, strike, years, volatility, rate;

  double discount() const { return std::exp(-rate * years); }
};

struct prices {
  double call, put;
};

inline double normal_below(double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }

inline prices black_scholes(const option& o) {
  const double spread = o.volatility * std::sqrt(o.years), strike_today = o.strike * o.discount();
  const double high = std::log(o.spot / strike_today) / spread + spread / 2, low = high - spread;
  return {o.spot * normal_below(high) - strike_today * normal_below(low),
          strike_today * normal_below(-low) - o.spot * normal_below(-high)};
}
