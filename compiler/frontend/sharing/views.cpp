// The operations of containers and views that only compute addresses and sizes, which are followed exactly.
#include "frontend/sharing/interpreter.hpp"

namespace pcc::frontend::sharing {

/// The result of a call whose value is `result`, which it may return in a view.
value interpreter::give(const invocation& made, const value& result) {
  if (made.result_object.empty()) return result;
  memory_.store(made.result_object, result, lifetime::initial);
  return {{}, made.result_object};
}

/// The start of a container, an array, a view or a pointer, with its size.
value interpreter::first_of(const argument& source) {
  const clang::QualType type = source.type.getNonReferenceType();
  const locations& objects = source.value.targets;
  if (model_of(type) != model::container && !type->isArrayType())
    return source.type->isReferenceType() || type->isRecordType() ? memory_.load(objects, type) : source.value;
  const auto* array = context().getAsConstantArrayType(type);
  return {array                 ? constant(array->getSExtSize())
          : type->isArrayType() ? number()
                                : memory_.size_of(objects),
          each_of(objects, [&](const location& each) { return each.first_element(type); })};
}

std::optional<value> interpreter::container_operation(const invocation& made, clang::QualType type) {
  const auto is = [&](std::initializer_list<std::string_view> names) { return is_named(made.callee, names); };
  const auto element = [&](const number& index) {
    return give(made, {{}, moved(first_of(made.arguments[0]), index).targets});
  };
  if (is({"size", "length"})) return value{first_of(made.arguments[0]).number};
  if (is({"empty", "capacity"})) return first_of(made.arguments[0]), value();
  if (is({"operator[]", "at"}) && !element_of(type).isNull()) {
    // A const vector<bool> gives a value.
    const value found = element(made.arguments[1].value.number);
    return made.callee->getReturnType()->isBooleanType() ? (memory_.record(found.targets, mode::read), value()) : found;
  }
  if (made.arguments.size() > 1 || made.callee->getReturnType()->isBooleanType()) return std::nullopt;
  if (is({"begin", "cbegin", "data", "c_str", "front"})) return element(constant(0));
  if (is({"end", "cend", "back"}))
    return element(sum(first_of(made.arguments[0]).number, constant(is({"back"}) ? -1 : 0)));
  if (is({"rbegin", "crbegin", "rend", "crend"})) {
    const clang::FieldDecl* current = *made.callee->getReturnType()->getAsRecordDecl()->field_begin();
    const value first = first_of(made.arguments[0]);
    memory_.store(member(made.result_object, current),
                  {{}, moved(first, is({"rend", "crend"}) ? constant(0) : first.number).targets}, lifetime::initial);
    return value{{}, made.result_object};
  }
  if (isa<clang::CXXConversionDecl>(made.callee)) return give(made, first_of(made.arguments[0]));
  return std::nullopt;
}

std::optional<value> interpreter::view_operation(const invocation& made, clang::QualType type) {
  const auto is = [&](std::initializer_list<std::string_view> names) { return is_named(made.callee, names); };
  const locations& object = made.arguments[0].value.targets;
  const std::size_t count = made.arguments.size();
  const bool is_new = isa<clang::CXXConstructorDecl>(made.callee), owns = model_of(type) == model::smart_pointer;
  const auto integer = [&](std::size_t place) {
    return made.arguments[place].type->isIntegerType() ? made.arguments[place].value.number : std::nullopt;
  };

  if (is_new || (is({"operator="}) && !is_std(type, {"_Bit_reference"}))) {
    value source;
    if (count > 1) {
      const argument& first = made.arguments[1];
      const clang::QualType from = first.type.getNonReferenceType();
      const bool is_callable =
          is_std(type, {"function"}) && !are_related(from, type) && !from->isPointerType() && !from->isNullPtrType();
      if (!is_callable && from->isRecordType() && model_of(from) == model::none) return std::nullopt;
      source = is_callable ? first.value : first_of(first);
      if (is_callable && from->isRecordType()) {
        const location copy = own(made.key, from);
        memory_.copy({copy}, first.value.targets, from, lifetime::initial);
        if (!from.isTriviallyCopyableType(context())) apply_summary(made, summary::arguments);
        destroy({copy}, from);
        source = {{}, {copy}};
      }
      if (owns && first.type->isRValueReferenceType()) overwrite(first.value.targets, from);
      if (owns && from->isPointerType()) memory_.record(source.targets, mode::write);
      if (is_std(type, {"basic_string_view"}) && from->isPointerType() && count == 2)
        memory_.record(each_of(source.targets, &location::blurred), mode::read);
      if (count > 2)
        source.number =
            integer(2) ? integer(2) : distance({{}, source.targets}, {{}, first_of(made.arguments[2]).targets});
      if (model_of(type) != model::range || (count > 2 && source.targets.empty())) source.number.reset();
    }
    if (owns && !is_new) overwrite(object, type);
    memory_.store(object, source, is_new ? lifetime::initial : lifetime::assigned);
    return value{{}, object};
  }

  if (is({"operator++", "operator--"})) {
    const value old = advance(object, type, constant(is({"operator++"}) ? 1 : -1));
    return count > 1 ? give(made, old) : value{{}, object};
  }
  if (is({"operator+=", "operator-="}))
    return advance(object, type, is({"operator+="}) ? integer(1) : negated(integer(1))), value{{}, object};
  const bool is_comparison =
      is({"operator==", "operator!=", "operator<", "operator>", "operator<=", "operator>=", "operator<=>"});
  if (is_std(type, {"_Bit_reference"}) || (is_comparison && model_of(type) == model::range)) return std::nullopt;
  if (!is_comparison &&
      !is({"operator()", "operator*", "operator->", "operator[]", "operator+", "operator-", "operator bool", "get",
           "base",       "begin",     "cbegin",     "end",        "cend",      "data",      "front",         "back",
           "at",         "size",      "length",     "empty",      "subspan",   "first"}))
    return std::nullopt;

  const value held = first_of(made.arguments[0]);
  const auto element = [&](const number& index, const number& size = {}) {
    const value found{size, moved(held, index).targets};
    return made.callee->getReturnType()->isBooleanType() ? (memory_.record(found.targets, mode::read), value())
                                                         : give(made, found);
  };
  if (is({"operator()"})) {
    invocation inner = made;
    inner.arguments.erase(inner.arguments.begin());
    inner.callee = nullptr;
    const clang::QualType wanted = inner.erased_result = made.callee->getReturnType();
    const value result = call_pointer(held.targets, type, inner);
    // What the target returns is converted, which may read it.
    if (!wanted->isReferenceType() && !wanted->isPointerType() && !wanted->isVoidType())
      memory_.record(narrowed(result.targets, wanted), mode::read);
    return wanted->isRecordType() ? value{{}, made.result_object} : wanted->isArithmeticType() ? value() : result;
  }
  if (is_comparison || (is({"operator-"}) && made.result_object.empty())) {
    const value other = first_of(made.arguments[1]);
    return is_comparison ? give(made, {}) : value{distance(other, held)};
  }
  if (is({"size", "length"})) return value{held.number};
  if (is({"empty", "operator bool"})) return value();
  if (is({"base"})) {
    const locations pointer{own(made.key, made.callee->getReturnType().getNonReferenceType())};
    return memory_.put(pointer, held, lifetime::initial), value{{}, pointer};
  }
  if (is({"operator[]", "at", "operator+", "operator-"}))
    return element(is({"operator-"}) ? negated(integer(1)) : integer(1));
  if (is({"end", "cend", "back"})) return element(sum(held.number, constant(is({"back"}) ? -1 : 0)));
  if (is({"subspan"})) {
    if (count != 3) return element({});
    // The size may be std::dynamic_extent, but not if it is also the distance between rows.
    const number offset = integer(1), size = integer(2);
    const bool is_row = offset && offset->stride_of(symbols_.iteration()) == size;
    return element(offset, is_row || symbols_.is_natural(size) ? size : number());
  }
  return element(constant(0), is({"first"}) && count == 2 ? integer(1) : number());
}

} // namespace pcc::frontend::sharing
