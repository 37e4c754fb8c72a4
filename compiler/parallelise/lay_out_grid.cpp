#include "parallelise/lay_out_grid.hpp"

#include "ir/memory.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <pcc/abi.h>

namespace pcc::parallelise {
namespace {

using namespace ir;

using dimensions = std::array<bool, 3>;

bool is_id(const expr& e) {
  return e->callee == intrinsic::grid_global_id || e->callee == intrinsic::grid_local_id ||
         e->callee == intrinsic::grid_group_id;
}

dimensions asked_for(const block& body, intrinsic id) {
  dimensions asked{};
  visit(body, [&](const expr& e) {
    if (!is_id(e) || e->callee != id) return;
    for (int d = 0; d < 3; ++d) asked[d] |= constant_of(e->operands[1]).value_or(d) == d;
  });
  return asked;
}

int rank_of(const dimensions& asked) { return asked[2] ? 3 : asked[1] ? 2 : 1; }

/// Takes the stores that give the sizes out of `body`.
std::vector<grid::local_array> size_local_arrays(region& r, block& body) {
  std::map<array*, expr, by_id> sizes;
  replace_statements(body, [&](stmt& s, block& out) {
    const auto* write = s.as<store>();
    if (!write || !r.launch->local_arrays.contains(write->target) || constant_of(write->offset) != -1) {
      out.push_back(std::move(s));
      return;
    }
    if (!r.is_invariant(write->value))
      throw refusal({s.where, "the size of a local array must be known when the launch starts"},
                    {{s.where, "compute it from local_size and from values that the kernel captures"}});
    expr& size = sizes[write->target];
    size = size ? maximum(size, write->value) : write->value;
  });
  std::vector<grid::local_array> all;
  for (const auto& [each, size] : sizes) {
    each->bytes = constant_of(size).value_or(0);
    all.push_back({each, constant_of(size) ? size : use(r.on_host(size, each->name + "_bytes"))});
  }
  return all;
}

class builder {
public:
  builder(region& r, parallel_loop& out)
      : region_(r), launch_(*r.launch), out_(out), grid_(out.kernel.grid.emplace()), body_(std::move(r.loop().body)) {}

  analysis::domain run() {
    find_cooperation();
    dimensions global = asked_for(body_, intrinsic::grid_global_id);
    const dimensions local = asked_for(body_, intrinsic::grid_local_id),
                     group = asked_for(body_, intrinsic::grid_group_id);
    grid_.has_groups = grid_.cooperates || local != dimensions{} || group != dimensions{};
    grid_.rank = std::max({rank_of(global), rank_of(group), grid_.cooperates ? 1 : rank_of(local)});
    find_sizes();
    for (int d = grid_.rank; d-- > 0;) {
      const auto name = fmt::format("{}_id{}", grid_.has_groups ? "group" : "global", d);
      outer_id_[d] = add_loop(name, grid_.has_groups ? grid_.group_count[d] : global_size(d));
    }
    // Groups that do not cooperate may reach past the grid, and what prints must know its place in it.
    if (!grid_.cooperates || mentions(body_, region_.position)) std::fill_n(global.begin(), grid_.rank, true);
    for (int d = 3; d-- > 0;)
      if (grid_.has_groups && (local[d] || global[d]))
        grid_.local_id[d] = add_loop(fmt::format("local_id{}", d), grid_.local_size[d]);
    build_nest();
    return nest_;
  }

private:
  expr global_size(int d) const { return use(launch_.global_size[d]); }

  void find_cooperation() {
    grid_.local_arrays = size_local_arrays(region_, body_);
    bool waits = false, shuffles = false;
    walk(body_, [&](const stmt& s) {
      waits |= s.as<barrier>() && s.as<barrier>()->role == barrier::role::user;
      shuffles |= s.as<shuffle>() != nullptr;
    });
    if (shuffles) {
      expr bytes = integer(size_of(type::u64));
      for (variable* size : launch_.local_size) bytes = bytes * use(size);
      grid_.sub_group_slots = region_.symbols->new_array("lanes", space::local);
      grid_.local_arrays.push_back({grid_.sub_group_slots, use(region_.on_host(bytes, "lanes_bytes"))});
    }
    launch_.cooperates = grid_.cooperates = waits || !grid_.local_arrays.empty();
  }

  void find_sizes() {
    out_.repeats = integer(1);
    for (int d = 0; d < 3; ++d) {
      const expr size = grid_.local_size[d] =
          grid_.cooperates || d < grid_.rank ? use(launch_.local_size[d]) : integer(1);
      const expr groups = (global_size(d) + size - integer(1)) / size;
      grid_.group_count[d] =
          d < grid_.rank ? use(region_.on_host(groups, fmt::format("group_count{}", d))) : integer(1);
      if (d >= grid_.rank) out_.repeats = out_.repeats * groups;
    }
    grid_.placed = not_equal(binary(op::bit_and, use(launch_.flags), integer(PCC_GRID_PLACED)), integer(0));
  }

  variable* add_loop(std::string name, const expr& count) {
    variable* index = nest_.loops.empty() ? region_.index : region_.symbols->new_variable("", type::i64);
    index->name = std::move(name);
    nest_.loops.push_back({index, count});
    return index;
  }

  expr id(intrinsic kind, int d) const {
    const auto or_zero = [](variable* v) { return v ? use(v) : integer(0); };
    const expr outer = or_zero(outer_id_[d]), inner = or_zero(grid_.local_id[d]);
    if (kind != intrinsic::grid_global_id) return kind == intrinsic::grid_local_id ? inner : outer;
    return grid_.has_groups ? outer * grid_.local_size[d] + inner : outer;
  }

  void build_nest() {
    expr position = integer(0), inside = boolean(true);
    for (int d = grid_.rank; d-- > 0;) {
      position = position * global_size(d) + id(intrinsic::grid_global_id, d);
      inside = both(inside, less(id(intrinsic::grid_global_id, d), global_size(d)));
    }
    if (!grid_.cooperates) out_.kernel.identity = position;
    rewrite(body_, [&](const expr& e) {
      if (!is_id(e)) return e->variable == region_.position ? position : e;
      const expr& dimension = e->operands[1];
      expr value = integer(0);
      for (int d = 3; d-- > 0;) value = select(equal(dimension, integer(d, dimension->type)), id(e->callee, d), value);
      return value;
    });
    if (grid_.has_groups && !grid_.cooperates) body_ = {{branch{inside, std::move(body_)}, region_.where}};
    for (std::size_t k = nest_.loops.size(); k-- > 0;)
      body_ = {{counted_loop{nest_.loops[k].index, nest_.loops[k].count, std::move(body_)}, region_.where}};
    region_.body = std::move(body_);
  }

  region& region_;
  launch& launch_;
  parallel_loop& out_;
  grid& grid_;
  block body_;
  analysis::domain nest_;
  std::array<variable*, 3> outer_id_{};
};

} // namespace

analysis::domain lay_out_grid(region& r, parallel_loop& out) { return builder(r, out).run(); }

std::vector<std::size_t> find_plain_updates(const region& r, const std::vector<analysis::access>& accesses) {
  std::vector<std::size_t> updates;
  for (std::size_t k = 0; k < accesses.size() && !r.launch->cooperates; ++k) {
    const analysis::access& write = accesses[k];
    const auto reads_it = [&](const analysis::access& a) {
      return !a.writes && a.array == write.array && same(a.offset, write.offset);
    };
    // What an atomic operation returns may choose one work-item, such as the last to finish.
    const auto has_result = [](const analysis::access& a) { return result_of(*a.owner) != nullptr; };
    const bool may_be_chosen = !write.domain.exact && std::any_of(accesses.data(), &write, has_result);
    if (write.writes && !write.atomic && !(write.stored && r.is_invariant(write.stored)) && !may_be_chosen &&
        std::any_of(accesses.data(), &write, reads_it))
      updates.push_back(k);
  }
  return updates;
}

} // namespace pcc::parallelise
