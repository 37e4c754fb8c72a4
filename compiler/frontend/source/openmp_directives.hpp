// The OpenMP directives of a file. Clang parses and checks them, and then each gives way to its own statement, so that
// all the rest of pcc sees the AST of the serial program.
#pragma once

#include "frontend/source/effects.hpp"

#include <clang/AST/DeclOpenMP.h>
#include <clang/AST/StmtOpenMP.h>

namespace pcc::frontend {

namespace omp = llvm::omp;

/// The operator of a reduction.
enum class fold : std::uint8_t { sum, product, bit_and, bit_or, bit_xor, all, any, least, greatest, declared };

/// One variable of a data-sharing clause, be that written, implied, or the rule for a loop's counter.
struct openmp_item {
  omp::Clause clause = omp::OMPC_private;     ///< private, firstprivate, lastprivate, linear or reduction
  const clang::ValueDecl* variable = nullptr; ///< as entity_of gives it
  const clang::Expr* original = nullptr;      ///< names the variable
  bool is_counter = false;
  bool is_scanned = false; ///< an `inscan` reduction
  bool is_part = false;    ///< only a section or an element of it is meant
  fold operation = fold::sum;
  const clang::OMPDeclareReductionDecl* declared = nullptr;
  clang::QualType buffer;            ///< for a pointer that leads to a private array: the type of that
  const clang::Expr* step = nullptr; ///< of `linear`; null for 1
};

struct openmp_directive {
  const clang::OMPExecutableDirective* node = nullptr;
  const clang::Stmt* body = nullptr; ///< an empty statement if it stands alone
  std::vector<openmp_item> items;
  /// The expression of each clause that has one.
  std::map<const clang::OMPClause*, const clang::Expr*> arguments;
  /// Of an `atomic` that updates `target` by `operand`, and keeps its value in `captured`.
  const clang::Expr *target = nullptr, *operand = nullptr, *captured = nullptr;

  omp::Directive kind() const { return node->getDirectiveKind(); }
  std::string name() const { return omp::getOpenMPDirectiveName(kind()).str(); }
  clang::SourceLocation start() const { return node->getBeginLoc(); }
  /// Whether it is that construct, or combines it with others.
  bool has(omp::Directive leaf) const { return llvm::is_contained(omp::getLeafConstructsOrSelf(kind()), leaf); }
  bool has(omp::Clause clause) const { return find(clause) != nullptr; }
  const clang::OMPClause* find(omp::Clause clause) const;
  /// The expression of the first such clause, or null.
  const clang::Expr* argument(omp::Clause clause) const;
  const openmp_item* item(const clang::ValueDecl* variable) const;
  bool lists(omp::Clause clause, const clang::ValueDecl* variable) const;
};

/// Puts an attributed statement in the place of each directive. Those in system headers are left alone unless asked
/// for.
void read_openmp_directives(clang::ASTContext& context, bool in_system_headers);

/// The directive that `s` stands for, or null.
const openmp_directive* directive_of(const clang::Stmt* s);

/// Whether it is `threadprivate` or `thread_local`.
bool is_threadprivate(const clang::ValueDecl* variable);

} // namespace pcc::frontend
