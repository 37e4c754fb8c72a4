/// An HTTP service: price options by simulation, for many clients at once.
///
/// cpp-httplib calls the handler on a pool of threads, and each runs the marked loop. pcc needs no lock, context or
/// stream for that. A pcc::error is an ordinary exception, so it fails one request and not the service.
///
/// With a port as its argument, the program serves on loopback until it is stopped:
///   curl 'http://127.0.0.1:8080/call?spot=100&strike=110&years=1&volatility=0.2&rate=0.03'
/// Without one, it takes any free port, sends itself requests from eight threads, and checks the answers.
///
/// Run:  examples/http_service/run
/// See:  docs/tutorial.md
#include "../option.hpp"

#include <httplib.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstdio>
#include <future>

constexpr const char* loopback = "127.0.0.1";

/// A random number in (0, 1] that depends only on `index`, so that iterations share no generator. This is SplitMix64.
double uniform(std::uint64_t index) {
  std::uint64_t bits = (index + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return double(((bits ^ (bits >> 31)) >> 11) + 1) * 0x1p-53;
}

double simulate_call(const option& o) {
  const std::uint64_t paths = 500'000;
  const double spread = o.volatility * std::sqrt(o.years), drift = o.rate * o.years - spread * spread / 2;
  double payoff = 0;
  [[parallel]] for (std::uint64_t p = 0; p < paths; ++p) {
    const double normal =
        std::sqrt(-2 * std::log(uniform(2 * p))) * std::cos(2 * std::numbers::pi * uniform(2 * p + 1));
    payoff += std::max(o.spot * std::exp(drift + spread * normal) - o.strike, 0.0);
  }
  return o.discount() * payoff / paths;
}

double number(const std::string& name, const std::string& text, int most) {
  double value = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (problem != std::errc() || end != text.data() + text.size() || !(value >= 0 && value <= most))
    throw std::invalid_argument(name + " must be a number from 0 to " + std::to_string(most));
  return value;
}

void answer(const httplib::Request& request, httplib::Response& response) try {
  const auto get = [&](const char* name, int most) { return number(name, request.get_param_value(name), most); };
  const option o{get("spot", 1e9), get("strike", 1e9), get("years", 100), get("volatility", 5), get("rate", 1)};
  response.set_content(std::to_string(simulate_call(o)) + "\n", "text/plain");
} catch (const std::exception& error) {
  response.status = dynamic_cast<const std::invalid_argument*>(&error) ? 400 : 500;
  response.set_content(std::string(error.what()) + "\n", "text/plain");
}

bool quotes_rightly(int port, int strike) {
  httplib::Client client(loopback, port);
  client.set_read_timeout(120);
  const auto reply = client.Get("/call?spot=100&years=1&volatility=0.2&rate=0.03&strike=" + std::to_string(strike));
  if (!reply) return false;
  const double exact = black_scholes({100, double(strike), 1, 0.2, 0.03}).call;
  std::printf("strike %d: by the formula %f, from the service %s", strike, exact, reply->body.c_str());
  const auto refusal = client.Get("/call?spot=much");
  return reply->status == 200 && std::abs(std::stod(reply->body) - exact) < 0.1 && refusal && refusal->status == 400;
}

int main(int argc, char** argv) try {
  httplib::Server server;
  server.Get("/call", answer);
  if (argc > 1) {
    if (!server.listen(loopback, int(number("the port", argv[1], 65535))))
      throw std::runtime_error(std::string("cannot listen on port ") + argv[1]);
    return 0;
  }

  const int port = server.bind_to_any_port(loopback);
  if (port < 0) throw std::runtime_error("cannot listen on loopback");
  const std::jthread listener([&] { server.listen_after_bind(); });
  std::vector<std::future<bool>> clients;
  for (int strike = 80; strike < 120; strike += 5)
    clients.push_back(std::async(std::launch::async, quotes_rightly, port, strike));
  const auto right = std::ranges::count_if(clients, [](std::future<bool>& client) { return client.get(); });
  server.stop();
  return right == std::ssize(clients) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "service: %s\n", error.what());
  return 1;
}
