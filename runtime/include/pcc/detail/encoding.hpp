// The bytes in which a table is embedded in a program. Programs do not use it directly.
//
// Integers are zigzag varints. A vector is its size and its elements, and a struct is what its `members()` lists. A
// string is its number among the distinct ones, and then, the first time, its characters.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

namespace pcc::table {

template <class Value>
concept number = std::is_integral_v<Value> || std::is_enum_v<Value>;

class encoder {
public:
  template <number Value> void operator()(Value value) {
    const auto whole = static_cast<std::int64_t>(value);
    std::uint64_t rest = (static_cast<std::uint64_t>(whole) << 1) ^ static_cast<std::uint64_t>(whole >> 63);
    for (; rest >= 128; rest >>= 7) bytes += static_cast<char>(rest | 128);
    bytes += static_cast<char>(rest);
  }
  void operator()(std::string& text) {
    const auto [known, is_new] = strings_.try_emplace(text, strings_.size());
    (*this)(known->second);
    if (!is_new) return;
    (*this)(text.size());
    bytes += text;
  }
  void operator()(std::vector<std::uint8_t>& data) {
    (*this)(data.size());
    bytes.append(data.begin(), data.end());
  }
  template <class Element> void operator()(std::vector<Element>& all) {
    (*this)(all.size());
    for (Element& each : all) (*this)(each);
  }
  template <class Record> auto operator()(Record& record) -> std::void_t<decltype(record.members())> {
    std::apply([this](auto&... member) { ((*this)(member), ...); }, record.members());
  }

  std::string bytes;

private:
  std::map<std::string, std::size_t> strings_;
};

/// It trusts its bytes, which an encoder of the same PCC_ABI_VERSION has written.
class decoder {
public:
  explicit decoder(const char* bytes) : next_(bytes) {}

  template <number Value> void operator()(Value& value) { value = static_cast<Value>(read()); }
  void operator()(std::string& text) {
    const auto place = static_cast<std::size_t>(read());
    if (place == strings_.size()) read_bytes(strings_.emplace_back());
    text = strings_[place];
  }
  void operator()(std::vector<std::uint8_t>& data) { read_bytes(data); }
  template <class Element> void operator()(std::vector<Element>& all) {
    all.resize(static_cast<std::size_t>(read()));
    for (Element& each : all) (*this)(each);
  }
  template <class Record> auto operator()(Record& record) -> std::void_t<decltype(record.members())> {
    std::apply([this](auto&... member) { ((*this)(member), ...); }, record.members());
  }

private:
  std::int64_t read() {
    std::uint64_t bits = 0;
    for (int shift = 0;; shift += 7) {
      const auto byte = static_cast<unsigned char>(*next_++);
      bits |= std::uint64_t{byte & 127U} << shift;
      if (byte < 128) return static_cast<std::int64_t>((bits >> 1) ^ -(bits & 1));
    }
  }
  template <class Bytes> void read_bytes(Bytes& to) {
    const std::int64_t size = read();
    to.assign(next_, next_ + size);
    next_ += size;
  }

  const char* next_;
  std::vector<std::string> strings_;
};

} // namespace pcc::table
