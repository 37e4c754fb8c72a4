#include "emit/block_facts.hpp"

#include <algorithm>
#include <unordered_set>

namespace pcc::emit {
namespace {

/// Finds all but the arrays' elements.
class block_scanner {
public:
  explicit block_scanner(block_facts& facts) : facts_(&facts) {}

  void scan(const ir::block& body) {
    std::vector<const ir::variable*> own;
    const auto assign = [&](const ir::variable* v) {
      if (assigned_.insert(v).second) own.push_back(v);
    };
    for (const ir::stmt& s : body) {
      for (const ir::expr* e : ir::exprs_of(s)) scan(**e);
      if (const auto* a = s.as<ir::assign>()) assign(a->target);
      if (const ir::variable* result = ir::result_of(s)) assign(result);
      if (const auto* read = s.as<ir::wide_load>()) std::ranges::for_each(read->targets, assign);
      if (s.as<ir::barrier>()) facts_->has_barrier = true;
      const auto* loop = s.as<ir::counted_loop>();
      const bool new_index = loop && assigned_.insert(loop->index).second;
      for (const ir::block* inner : ir::blocks_of(s)) scan(*inner);
      if (new_index) assigned_.erase(loop->index);
    }
    for (const ir::variable* v : own) assigned_.erase(v);
  }

private:
  void scan(const ir::node& n) {
    if (n.variable && !assigned_.contains(n.variable)) facts_->far_reads.insert(n.variable);
    if (n.array) facts_->arrays.try_emplace(n.array);
    for (const ir::expr& operand : n.operands) scan(*operand);
  }

  block_facts* facts_;
  std::unordered_set<const ir::variable*> assigned_;
};

} // namespace

block_facts::block_facts(const ir::block& body) {
  for (const ir::touch& t : ir::touches_of(body)) {
    const ir::type element = in_memory(t.type);
    array_facts& known = arrays.try_emplace(t.array, array_facts{element}).first->second;
    known.is_written = known.is_written || t.writes;
    if (known.element != element || t.unaligned || !ir::exact_quotient(t.offset, ir::size_of(element)))
      known.element = ir::type::u8;
  }
  block_scanner(*this).scan(body);
}

array_facts block_facts::of(const ir::array* a) const {
  const auto found = arrays.find(a);
  return found == arrays.end() ? array_facts() : found->second;
}

} // namespace pcc::emit
