// The objects that went into a link. Only the linker knows them all: it finds the libraries, and picks their members.
#pragma once
#include <llvm/Object/Archive.h>

#include <filesystem>
#include <map>
#include <set>

namespace pcc::link {

struct linked_object {
  std::string name;           // for messages
  std::filesystem::path file; // the object, or its archive
  int member = -1;            // its place in the archive
  llvm::MemoryBufferRef bytes;
};

/// Where pcc-link and the translators that it runs exchange files.
struct link_folder {
  std::filesystem::path root;

  std::filesystem::path trace() const { return root / "trace"; }
  /// Each file in there is code for the end of an object's source.
  std::filesystem::path additions(std::size_t object) const { return root / ("additions" + std::to_string(object)); }
};

class link_inputs {
public:
  /// From what a linker prints with `-t -t`. Of an archive's members with the same name, it takes all.
  explicit link_inputs(llvm::StringRef trace);

  const std::vector<llvm::MemoryBufferRef>& members_of(const std::filesystem::path& archive) const {
    return files_.at(archive).members;
  }

  std::vector<linked_object> objects;
  std::string other_output; // the lines that name no input

private:
  struct input_file {
    std::unique_ptr<llvm::MemoryBuffer> bytes;
    std::unique_ptr<llvm::object::Archive> archive;
    std::vector<llvm::MemoryBufferRef> members;
    std::multimap<std::string, int> places; // of the members, by their names
  };

  /// Null unless it is a file.
  input_file* open(llvm::StringRef path);
  bool add(llvm::StringRef line);
  bool add_member(llvm::StringRef archive, llvm::StringRef name);
  void list_members(llvm::StringRef path, input_file& file);

  std::map<std::filesystem::path, input_file> files_;
  std::map<std::string, std::string> thin_archives_; // by the paths of their members
  std::set<const char*> seen_;
};

/// It may define symbols in assembly, for which LLVM needs its parser.
void prepare_to_read_bitcode();

} // namespace pcc::link
