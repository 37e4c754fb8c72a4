#include "frontend/source_editor.hpp"

#include "codegen/printer.hpp"

#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

namespace pcc::frontend {
namespace {

class include_recorder : public clang::PPCallbacks {
public:
  include_recorder(const clang::SourceManager& sources, std::vector<source_editor::inclusion>& list)
      : sources_(sources), list_(list) {}

  void InclusionDirective(clang::SourceLocation hash, const clang::Token&, llvm::StringRef name, bool angled,
                          clang::CharSourceRange range, clang::OptionalFileEntryRef file, llvm::StringRef,
                          llvm::StringRef, const clang::Module*, bool, clang::SrcMgr::CharacteristicKind) override {
    waiting_ = file.has_value();
    if (!file) return;
    const auto includer = sources_.getFileEntryRefForID(sources_.getFileID(hash));
    llvm::SmallString<256> beside(includer ? llvm::sys::path::parent_path(includer->getName()) : "");
    llvm::sys::path::append(beside, name);
    const clang::CharSourceRange written = clang::Lexer::getAsCharRange(
        range.getBegin().isMacroID() ? sources_.getExpansionRange(range.getBegin()) : range, sources_, {});
    list_.push_back({hash, written.getBegin(), written.getEnd(), *file,
                     !angled && llvm::sys::fs::equivalent(beside, file->getName())});
  }

  void FileSkipped(const clang::FileEntryRef&, const clang::Token&, clang::SrcMgr::CharacteristicKind) override {
    waiting_ = false;
  }

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason, clang::SrcMgr::CharacteristicKind,
                        clang::FileID, clang::SourceLocation) override {
    if (std::exchange(waiting_, false) && reason == LexedFileChangeReason::EnterFile) list_.back().entered = file;
  }

private:
  const clang::SourceManager& sources_;
  std::vector<source_editor::inclusion>& list_;
  bool waiting_ = false;
};

std::string line_directive(const clang::PresumedLoc& place, unsigned later = 0) {
  return fmt::format("#line {} {}", place.getLine() + later, codegen::quote(place.getFilename()));
}

} // namespace

source_editor::source_editor(clang::Preprocessor& preprocessor)
    : preprocessor_(preprocessor), sources_(preprocessor.getSourceManager()) {
  preprocessor.addPPCallbacks(std::make_unique<include_recorder>(sources_, inclusions_));
}

clang::SourceLocation source_editor::before(clang::SourceLocation where) const {
  while (where.isMacroID()) {
    clang::SourceLocation outer;
    if (sources_.isMacroArgExpansion(where)) where = sources_.getImmediateSpellingLoc(where);
    else if (sources_.isAtStartOfImmediateMacroExpansion(where, &outer)) where = outer;
    else return {};
  }
  return where;
}

clang::SourceLocation source_editor::after(clang::SourceLocation where) const {
  while (where.isMacroID() && sources_.isMacroArgExpansion(where)) where = sources_.getImmediateSpellingLoc(where);
  return clang::Lexer::getLocForEndOfToken(where, 0, sources_, preprocessor_.getLangOpts());
}

void source_editor::insert(clang::SourceLocation at, std::string text, bool first) {
  const auto [file, offset] = sources_.getDecomposedLoc(at);
  auto& list = edits_[file];
  list.insert(first ? list.begin() : list.end(), {offset, 0, std::move(text)});
}

void source_editor::insert_line_break(clang::SourceLocation at) {
  insert(at, "\n" + line_directive(sources_.getPresumedLoc(at)) + "\n");
}

std::string source_editor::remove(clang::SourceLocation from, clang::SourceLocation to) {
  const auto [file, offset] = sources_.getDecomposedLoc(from);
  const unsigned length = sources_.getFileOffset(to) - offset;
  edits_[file].push_back({offset, length, ""});
  return sources_.getBufferData(file).substr(offset, length).str();
}

void source_editor::blank(clang::SourceLocation from, clang::SourceLocation to) {
  std::string text = remove(from, to);
  std::ranges::replace_if(text, [](char c) { return c != '\n' && c != '\r' && c != '\\'; }, ' ');
  edits_[sources_.getFileID(from)].back().text = text;
}

std::string source_editor::result(bool movable) {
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
  return text_of(sources_.getMainFileID(), movable);
}

std::string source_editor::text_of(clang::FileID file, bool movable) {
  const auto is_edited = [&](clang::FileEntryRef entry) {
    return llvm::any_of(edits_, [&](const auto& edited) { return sources_.getFileEntryForID(edited.first) == entry; });
  };
  for (const inclusion& each : inclusions_) {
    if (sources_.getFileID(each.start) != file) continue;
    if (is_edited(each.file)) {
      remove(each.start, each.end);
      if (each.entered.isValid())
        insert(each.start, text_of(each.entered, true) + line_directive(sources_.getPresumedLoc(each.end), 1));
    } else if (each.is_relative && movable) {
      llvm::SmallString<256> path(each.file.getName());
      sources_.getFileManager().makeAbsolutePath(path);
      remove(each.name, each.end);
      insert(each.name, fmt::format("\"{}\"", path.str()));
    }
  }
  const llvm::StringRef original = sources_.getBufferData(file);
  std::deque<edit> list = edits_[file];
  llvm::SmallVector<llvm::StringRef, 2> once;
  const llvm::Regex pragma("^[ \t]*#[ \t]*pragma[ \t]+(once|GCC[ \t]+system_header)", llvm::Regex::Newline);
  for (llvm::StringRef rest = original; file != sources_.getMainFileID() && pragma.match(rest, &once);) {
    list.push_back(
        {static_cast<unsigned>(once[0].begin() - original.begin()), static_cast<unsigned>(once[0].size()), ""});
    rest = original.substr(once[0].end() - original.begin());
  }
  std::ranges::stable_sort(list, {}, [](const edit& e) { return std::pair(e.offset, e.length); });

  std::string text = line_directive(sources_.getPresumedLoc(sources_.getLocForStartOfFile(file))) + "\n";
  unsigned done = original.starts_with("\xEF\xBB\xBF") ? 3 : 0;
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
