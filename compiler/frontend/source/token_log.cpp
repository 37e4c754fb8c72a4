#include "frontend/source/token_log.hpp"

#include <clang/Lex/Preprocessor.h>

namespace pcc::frontend {

class token_log::callbacks : public clang::PPCallbacks {
public:
  explicit callbacks(token_log& log) : log_(log) {}

  void FileChanged(clang::SourceLocation, FileChangeReason, clang::SrcMgr::CharacteristicKind kind,
                   clang::FileID) override {
    log_.in_system_header_ = clang::SrcMgr::isSystem(kind);
  }
  void PragmaDirective(clang::SourceLocation, clang::PragmaIntroducerKind) override { log_.saw_pragma_ = true; }

private:
  token_log& log_;
};

token_log::token_log(clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<callbacks>(*this));
  preprocessor.setTokenWatcher([this](const clang::Token& next) {
    if (next.is(clang::tok::annot_pragma_openmp)) open_pragma_ = &pragmas_[next.getLocation()];
    if (next.is(clang::tok::annot_pragma_openmp_end)) open_pragma_ = nullptr;
    has_openmp_in_system_header |= open_pragma_ && in_system_header_;
    if (next.isAnnotation()) return;
    if (open_pragma_) return open_pragma_->push_back(next);
    if (!in_system_header_) tokens_.push_back({next, saw_pragma_});
    saw_pragma_ = false;
  });
}

std::string token_log::spelling(std::size_t number) const { return preprocessor_.getSpelling(tokens_[number].lexed); }

std::optional<std::string> token_log::text_in_pragma(clang::SourceLocation start, clang::SourceRange range) const {
  const std::vector<clang::Token>& all = pragmas_.at(start);
  std::string text;
  for (auto each = std::ranges::find(all, range.getBegin(), &clang::Token::getLocation); each != all.end(); ++each) {
    text += (text.empty() ? "" : " ") + preprocessor_.getSpelling(*each);
    if (each->getLocation() == range.getEnd()) return text;
  }
  return std::nullopt;
}

std::optional<std::size_t> token_log::number_at(clang::SourceLocation place) const {
  const clang::SourceManager& sources = preprocessor_.getSourceManager();
  if (numbers_.empty())
    for (std::size_t k = 0; k < tokens_.size(); ++k) {
      const clang::CharSourceRange written = clang::Lexer::getAsCharRange(sources.getExpansionRange(tokens_[k].start()),
                                                                          sources, preprocessor_.getLangOpts());
      numbers_.try_emplace(written.getBegin(), k);
      numbers_[tokens_[k].start()] = k;
      numbers_[tokens_[k].end()] = numbers_[written.getEnd()] = k + 1;
    }
  const auto found = numbers_.find(place);
  return found == numbers_.end() ? std::nullopt : std::optional(found->second);
}

std::pair<std::size_t, std::size_t> token_log::expansion_around(std::size_t number) const {
  const auto use_of = [&](std::size_t k) {
    return preprocessor_.getSourceManager().getExpansionLoc(tokens_[k].start());
  };
  std::size_t first = number, end = number;
  while (first > 0 && use_of(first - 1) == use_of(number)) --first;
  while (end < tokens_.size() && use_of(end) == use_of(number)) ++end;
  return {first, end};
}

} // namespace pcc::frontend
