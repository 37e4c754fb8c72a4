// The translator's side of <pcc/fingerprint.hpp>: which instantiation of a template a function is.
#pragma once

#include "frontend/source/clang.hpp"

namespace pcc::frontend {

using closure_set = std::set<const clang::CXXRecordDecl*>;

/// A template parameter that is in scope in a function's body.
struct template_value {
  std::string spelling;                    ///< as arguments of `fingerprint_of`
  std::vector<std::uint64_t> fingerprints; ///< one, or one for each element of a pack
  closure_set closures;                    ///< those that must be numbered for the host compiler to agree
};

/// The same list, with other values, for each instantiation of one function.
std::vector<template_value> template_values(const clang::FunctionDecl* function);

/// A fingerprint of `values`, as the translator knows it and as text that the host compiler can evaluate.
std::uint64_t fingerprint_of(std::uint64_t seed, const std::vector<template_value>& values);
std::string fingerprint_text(std::uint64_t seed, const std::vector<template_value>& values);

/// What goes into a closure's number besides the template values around it.
std::uint64_t closure_seed(const clang::CXXRecordDecl* closure);
std::vector<template_value> values_around(const clang::CXXRecordDecl* closure);

} // namespace pcc::frontend
