#include "frontend/source/source_editor.hpp"

#include "emit/printer.hpp"

#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

namespace pcc::frontend {
namespace {

class include_recorder : public clang::PPCallbacks {
public:
  include_recorder(const clang::SourceManager& sources, std::vector<source_editor::inclusion>& list,
                   std::vector<source_editor::sibling>& siblings)
      : sources_(sources), list_(list), siblings_(siblings) {}

  void InclusionDirective(clang::SourceLocation hash, const clang::Token&, llvm::StringRef name, bool angled,
                          clang::CharSourceRange range, clang::OptionalFileEntryRef file, llvm::StringRef,
                          llvm::StringRef, const clang::Module*, bool, clang::SrcMgr::CharacteristicKind) override {
    waiting_ = file.has_value();
    if (!file) return;
    const clang::CharSourceRange written = clang::Lexer::getAsCharRange(
        range.getBegin().isMacroID() ? sources_.getExpansionRange(range.getBegin()) : range, sources_, {});
    list_.push_back({hash, written.getEnd(), *file});
    if (!angled) note_sibling(name, written.getBegin(), written.getEnd());
  }

  void HasInclude(clang::SourceLocation place, llvm::StringRef name, bool angled, clang::OptionalFileEntryRef,
                  clang::SrcMgr::CharacteristicKind) override {
    const clang::SourceLocation spelt = sources_.getSpellingLoc(place);
    if (!angled && sources_.getFileID(spelt) == sources_.getFileID(sources_.getExpansionLoc(place)))
      note_quoted(name, spelt);
  }

  // The host compiler may take a branch that Clang does not.
  void SourceRangeSkipped(clang::SourceRange range, clang::SourceLocation) override {
    if (sources_.isInSystemHeader(range.getBegin())) return;
    const char* start = sources_.getCharacterData(range.getBegin());
    llvm::StringRef rest(start, sources_.getCharacterData(range.getEnd()) - start);
    const llvm::Regex quoted("(#[ \t]*include|__has_include[ \t]*\\()[ \t]*\"([^\"\n]+)\"");
    for (llvm::SmallVector<llvm::StringRef, 3> parts; quoted.match(rest, &parts);
         rest = rest.substr(parts[0].end() - rest.begin()))
      note_quoted(parts[2], range.getBegin().getLocWithOffset(static_cast<int>(parts[2].begin() - 1 - start)));
  }

  void FileSkipped(const clang::FileEntryRef&, const clang::Token&, clang::SrcMgr::CharacteristicKind) override {
    waiting_ = false;
  }

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason, clang::SrcMgr::CharacteristicKind,
                        clang::FileID, clang::SourceLocation) override {
    if (std::exchange(waiting_, false) && reason == LexedFileChangeReason::EnterFile) list_.back().entered = file;
  }

private:
  void note_quoted(llvm::StringRef name, clang::SourceLocation quote) {
    note_sibling(name, quote, quote.getLocWithOffset(static_cast<int>(name.size()) + 2));
  }

  void note_sibling(llvm::StringRef name, clang::SourceLocation from, clang::SourceLocation to) {
    const auto includer = sources_.getFileEntryRefForID(sources_.getFileID(from));
    if (!includer || llvm::sys::path::is_absolute(name)) return;
    llvm::SmallString<256> path(llvm::sys::path::parent_path(includer->getName()));
    llvm::sys::path::append(path, name);
    sources_.getFileManager().makeAbsolutePath(path);
    const auto found = sources_.getFileManager().getVirtualFileSystem().status(path);
    if (found && found->isRegularFile()) siblings_.push_back({from, to, path.str().str()});
  }

  const clang::SourceManager& sources_;
  std::vector<source_editor::inclusion>& list_;
  std::vector<source_editor::sibling>& siblings_;
  bool waiting_ = false;
};

std::string line_directive(const clang::PresumedLoc& place, unsigned later = 0) {
  return fmt::format("#line {} {}", place.getLine() + later, emit::quote(place.getFilename()));
}

} // namespace

source_editor::source_editor(clang::Preprocessor& preprocessor)
    : tokens(preprocessor), preprocessor_(preprocessor), sources_(preprocessor.getSourceManager()) {
  preprocessor.addPPCallbacks(std::make_unique<include_recorder>(sources_, inclusions_, siblings_));
}

clang::SourceLocation source_editor::place_at(clang::SourceLocation where, bool is_after) const {
  const clang::LangOptions& language = preprocessor_.getLangOpts();
  const clang::CharSourceRange written =
      clang::Lexer::getAsCharRange(sources_.getExpansionRange(where), sources_, language);
  const clang::SourceLocation outside = is_after ? written.getEnd() : written.getBegin();
  if (where.isFileID()) return outside;
  const auto number = tokens.number_at(where);
  if (!number)
    return (is_after ? clang::Lexer::isAtEndOfMacroExpansion
                     : clang::Lexer::isAtStartOfMacroExpansion)(where, sources_, language, nullptr)
               ? outside
               : clang::SourceLocation();
  const auto [first, end] = tokens.expansion_around(*number);
  if (*number == (is_after ? end - 1 : first)) return outside;
  for (std::size_t k = first; k < end; ++k)
    if (tokens[k].follows_pragma) return {};
  return is_after ? tokens[*number].end() : where;
}

clang::SourceLocation source_editor::before(clang::SourceLocation where) const { return place_at(where, false); }
clang::SourceLocation source_editor::after(clang::SourceLocation where) const { return place_at(where, true); }

clang::SourceLocation source_editor::after(const clang::Stmt* s) const {
  const auto last = tokens.number_at(s->getEndLoc());
  if (!last) return {};
  while (!isa<clang::Expr, clang::CompoundStmt, clang::DoStmt, clang::DeclStmt>(s) && !s->children().empty()) {
    const clang::Stmt* inner = nullptr;
    for (const clang::Stmt* child : s->children()) inner = child ? child : inner;
    if (!inner) break;
    s = inner;
  }
  const bool is_complete = isa<clang::CompoundStmt, clang::DeclStmt, clang::NullStmt>(s);
  return after(tokens[*last + (is_complete ? 0 : 1)].start());
}

std::string source_editor::copy(clang::SourceLocation from, clang::SourceLocation to) const {
  std::string text;
  for (std::size_t k = tokens.number_at(from).value(); k < tokens.number_at(to).value(); ++k)
    text += (text.empty() ? "" : " ") + tokens.spelling(k);
  return text;
}

std::string source_editor::cut(clang::SourceLocation from, clang::SourceLocation to) {
  for (std::size_t k = tokens.number_at(from).value(); k < tokens.number_at(to).value(); ++k) {
    dropped_.insert(k);
    if (tokens[k].start().isFileID()) blank(tokens[k].start(), tokens[k].end());
    else expanded_.insert(tokens.expansion_around(k));
  }
  return copy(from, to);
}

void source_editor::erase_everywhere(clang::SourceRange range) {
  const auto first = tokens.number_at(range.getBegin()), last = tokens.number_at(range.getEnd());
  for (std::size_t k = first.value_or(0); first && last && k <= *last; ++k) dropped_.insert(k);
  const clang::SourceLocation from = sources_.getSpellingLoc(range.getBegin()),
                              to = sources_.getSpellingLoc(range.getEnd());
  const clang::FileID file = sources_.getFileID(from);
  if (sources_.getFileEntryForID(file) && file == sources_.getFileID(to)) blank(from, after(to));
}

/// Each token of an argument keeps its line.
void source_editor::write_out(std::size_t first, std::size_t end) {
  const clang::CharSourceRange written = clang::Lexer::getAsCharRange(sources_.getExpansionRange(tokens[first].start()),
                                                                      sources_, preprocessor_.getLangOpts());
  std::string text;
  unsigned line = sources_.getExpansionLineNumber(written.getBegin());
  const auto go_to = [&](clang::SourceLocation place) {
    for (; line < sources_.getExpansionLineNumber(sources_.getFileLoc(place)); ++line) text += '\n';
  };
  for (std::size_t k = first; k < end; ++k) {
    go_to(tokens[k].start());
    text += " " + inserted_[k] + (dropped_.contains(k) ? "" : " " + tokens.spelling(k));
  }
  go_to(written.getEnd());
  remove(written.getBegin(), written.getEnd());
  edits_[sources_.getFileID(written.getBegin())].back().text = text + " ";
}

void source_editor::insert(clang::SourceLocation at, std::string text, bool first) {
  if (at.isMacroID()) {
    const std::size_t number = tokens.number_at(at).value();
    expanded_.insert(tokens.expansion_around(number));
    inserted_[number].insert(first ? 0 : inserted_[number].size(), text);
    return;
  }
  const auto [file, offset] = sources_.getDecomposedLoc(at);
  auto& list = edits_[file];
  list.insert(first ? list.begin() : list.end(), {offset, 0, std::move(text)});
}

void source_editor::insert_line_break(clang::SourceLocation at) {
  insert(at, "\n" + line_directive(sources_.getPresumedLoc(at)) + "\n");
}

void source_editor::remove(clang::SourceLocation from, clang::SourceLocation to) {
  const auto [file, offset] = sources_.getDecomposedLoc(from);
  edits_[file].push_back({offset, sources_.getFileOffset(to) - offset, ""});
}

void source_editor::blank(clang::SourceLocation from, clang::SourceLocation to) {
  remove(from, to);
  std::string text(sources_.getCharacterData(from), sources_.getCharacterData(to));
  std::ranges::replace_if(text, [](char c) { return c != '\n' && c != '\r' && c != '\\'; }, ' ');
  edits_[sources_.getFileID(from)].back().text = text;
}

void source_editor::take_in_headers() {
  std::set<clang::FileID> taken{sources_.getMainFileID()};
  for (const inclusion& each : inclusions_)
    if (each.entered.isValid() && taken.contains(sources_.getFileID(each.start)) &&
        !sources_.isInSystemHeader(sources_.getLocForStartOfFile(each.entered)))
      taken.insert(each.entered);
  for (const clang::FileID file : taken) edits_[file];
}

std::string source_editor::result() {
  for (const auto& [first, end] : expanded_) write_out(first, end);
  // The host compiler does not know that it has seen a header which is written out here, so every directive that
  // names one goes too, and the file that holds the directive is then edited in its turn.
  for (std::size_t before = 0; before != edits_.size();) {
    before = edits_.size();
    std::set<const clang::FileEntry*> edited;
    for (const auto& entry : edits_) edited.insert(sources_.getFileEntryForID(entry.first));
    for (const inclusion& each : inclusions_)
      if (edited.contains(&each.file.getFileEntry())) {
        edits_[sources_.getFileID(each.start)];
        if (each.entered.isValid()) edits_[each.entered];
      }
  }
  for (const inclusion& each : inclusions_)
    if (edits_.contains(each.entered) && !sources_.getFileEntryForID(sources_.getFileID(each.start))) {
      clang::DiagnosticsEngine& engine = sources_.getDiagnostics();
      engine.Report(sources_.getLocForStartOfFile(each.entered),
                    engine.getCustomDiagID(clang::DiagnosticsEngine::Error,
                                           "a header that pcc rewrites cannot come from "
                                           "-include; use #include in the source file"));
    }
  return text_of(sources_.getMainFileID());
}

std::string source_editor::text_of(clang::FileID file) {
  const auto is_edited = [&](clang::FileEntryRef entry) {
    return llvm::any_of(edits_, [&](const auto& edited) { return sources_.getFileEntryForID(edited.first) == entry; });
  };
  for (const inclusion& each : inclusions_) {
    if (sources_.getFileID(each.start) != file || !is_edited(each.file)) continue;
    remove(each.start, each.end);
    if (each.entered.isValid())
      insert(each.start, text_of(each.entered) + line_directive(sources_.getPresumedLoc(each.end), 1));
  }
  for (const sibling& each : siblings_) {
    if (sources_.getFileID(each.start) != file) continue;
    remove(each.start, each.end);
    edits_[file].back().text = fmt::format("\"{}\"", each.path);
  }
  const llvm::StringRef original = sources_.getBufferData(file);
  std::deque<edit> list = edits_[file];
  unsigned done = original.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  llvm::SmallVector<llvm::StringRef, 4> once;
  const llvm::Regex pragma("(^|\\*/)[ \t]*(#[ \t]*pragma[ \t]+(once|GCC[ \t]+system_header))", llvm::Regex::Newline);
  for (llvm::StringRef rest = original.substr(done); file != sources_.getMainFileID() && pragma.match(rest, &once);) {
    list.push_back(
        {static_cast<unsigned>(once[2].begin() - original.begin()), static_cast<unsigned>(once[2].size()), ""});
    rest = original.substr(once[0].end() - original.begin());
  }
  std::ranges::stable_sort(list, {}, [](const edit& e) { return std::pair(e.offset, e.length); });

  std::string text = line_directive(sources_.getPresumedLoc(sources_.getLocForStartOfFile(file))) + "\n";
  for (const edit& e : list) {
    if (e.offset < done) continue;
    text += original.slice(done, e.offset).str() + e.text;
    done = e.offset + e.length;
  }
  // The empty line is for a file that ends in a backslash.
  return text + original.substr(done).str() + "\n\n";
}

std::set<std::string> source_editor::dependencies() const {
  std::set<std::string> files{sources_.getFileEntryRefForID(sources_.getMainFileID())->getName().str()};
  for (const inclusion& each : inclusions_)
    if (each.entered.isValid() &&
        (edits_.contains(each.entered) || !sources_.isInSystemHeader(sources_.getLocForStartOfFile(each.entered))))
      files.insert(each.file.getName().str());
  return files;
}

} // namespace pcc::frontend
