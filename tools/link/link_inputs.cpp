#include "link_inputs.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Support/TargetSelect.h>

namespace pcc::link {

link_inputs::link_inputs(llvm::StringRef trace) {
  for (llvm::StringRef line; !trace.empty();) {
    std::tie(line, trace) = trace.split('\n');
    // The objects that -flto makes are gone by now.
    if (!add(line) && !(line.starts_with('/') && line.ends_with(".o"))) other_output += line.str() + '\n';
  }
}

link_inputs::input_file* link_inputs::open(llvm::StringRef path) {
  if (const auto known = files_.find(path.str()); known != files_.end()) return &known->second;
  if (!llvm::sys::fs::is_regular_file(path)) return nullptr;
  auto bytes = llvm::MemoryBuffer::getFile(path, false, false);
  if (!bytes) return nullptr;
  input_file& file = files_[path.str()];
  file.bytes = std::move(*bytes);
  file.archive = llvm::expectedToOptional(llvm::object::Archive::create(*file.bytes)).value_or(nullptr);
  if (file.archive && file.archive->isThin()) list_members(path, file);
  return &file;
}

void link_inputs::list_members(llvm::StringRef path, input_file& file) {
  llvm::Error error = llvm::Error::success();
  for (const llvm::object::Archive::Child& each : file.archive->children(error)) {
    const auto bytes = llvm::expectedToOptional(each.getMemoryBufferRef());
    if (!bytes) continue;
    const int place = static_cast<int>(file.members.size());
    file.members.push_back(*bytes);
    file.places.emplace(bytes->getBufferIdentifier(), place);
    if (!file.archive->isThin()) continue;
    const std::string own_path = llvm::cantFail(each.getFullName());
    file.places.emplace(own_path, place);
    thin_archives_.emplace(own_path, path);
  }
  // The linker has complained of a damaged archive.
  llvm::consumeError(std::move(error));
}

/// GNU ld writes `(archive)member`, or just the path of a thin archive's member. Others write `archive(member)`.
bool link_inputs::add(llvm::StringRef line) {
  line.consume_front("trace: ");
  if (const auto thin = thin_archives_.find(line.str()); thin != thin_archives_.end())
    return add_member(thin->second, line);
  if (const input_file* file = open(line)) {
    const llvm::file_magic kind = llvm::identify_magic(file->bytes->getBuffer());
    const bool is_object = kind == llvm::file_magic::elf_relocatable || kind == llvm::file_magic::bitcode;
    if (is_object && seen_.insert(file->bytes->getBufferStart()).second)
      objects.push_back({line.str(), line.str(), -1, *file->bytes});
    return true;
  }
  for (std::size_t k = 1; k < line.size(); ++k)
    if ((line[k] == ')' && line.starts_with('(') && add_member(line.slice(1, k), line.substr(k + 1))) ||
        (line[k] == '(' && line.ends_with(')') && add_member(line.take_front(k), line.substr(k + 1).drop_back())))
      return true;
  return false;
}

bool link_inputs::add_member(llvm::StringRef archive, llvm::StringRef name) {
  input_file* file = open(archive);
  if (!file || !file->archive) return false;
  if (file->members.empty()) list_members(archive, *file);
  for (const auto& [same_name, place] : llvm::make_range(file->places.equal_range(name.str())))
    if (seen_.insert(file->members[place].getBufferStart()).second)
      objects.push_back({(archive + "(" + name + ")").str(), archive.str(), place, file->members[place]});
  return true;
}

void prepare_to_read_bitcode() {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmParser();
}

} // namespace pcc::link
