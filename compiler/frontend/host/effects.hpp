// Which memory a piece of host code may touch, in terms that can be evaluated just before it runs.
#pragma once

#include "frontend/source_editor.hpp"

namespace pcc::frontend {

/// Memory that host code names, or reaches through a name.
struct named_memory {
  enum class part : std::uint8_t { object, elements, element };

  named_memory::part part = part::object;
  std::string path;  ///< the source of a variable, or of a member of one
  std::string index; ///< of elements: the source of an interval

  auto operator<=>(const named_memory&) const = default;
};

struct host_effects {
  std::map<named_memory, bool> touched; ///< true for what may be written
  std::string obstacle;                 ///< if this is set, any memory may be touched, for this reason
};

struct effects_context {
  const clang::FunctionDecl* function = nullptr; ///< that holds the code
  const source_editor& editor;
  std::function<bool(const clang::FunctionDecl*)> launches;
  /// Whether a callee that launches announces all that it touches by itself.
  std::function<bool(const clang::FunctionDecl*)> speaks_for_itself;
};

/// `parts` run together. With `spans_launches`, other code and launches run between them.
host_effects effects_of(llvm::ArrayRef<const clang::Stmt*> parts, bool spans_launches, const effects_context& context);

} // namespace pcc::frontend
