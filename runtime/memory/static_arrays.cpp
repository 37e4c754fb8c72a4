#include "memory/static_arrays.hpp"

#include "memory/registry.hpp"

#include <sys/mman.h>

#include <fstream>

namespace pcc::runtime {
namespace {

/// Empty if the file is too short.
template <class T> std::vector<T> read_table(std::ifstream& file, std::uint64_t offset, std::size_t count) {
  std::vector<T> table(count);
  file.seekg(std::streamoff(offset)).read(reinterpret_cast<char*>(table.data()), std::streamsize(count * sizeof(T)));
  return file ? table : std::vector<T>();
}

} // namespace

void add_static_arrays(const loaded_object& program) {
  std::ifstream file(program.path(), std::ios::binary);
  const auto header = read_table<ElfW(Ehdr)>(file, 0, 1);
  if (header.empty()) return;
  const auto sections = read_table<ElfW(Shdr)>(file, header[0].e_shoff, header[0].e_shnum);
  auto listing = std::ranges::find(sections, SHT_SYMTAB, &ElfW(Shdr)::sh_type);
  const bool is_complete = listing != sections.end();
  if (!is_complete) listing = std::ranges::find(sections, SHT_DYNSYM, &ElfW(Shdr)::sh_type);
  if (listing == sections.end()) return;

  auto variables = read_table<elf_symbol>(file, listing->sh_offset, listing->sh_size / sizeof(elf_symbol));
  std::erase_if(variables, [&](const elf_symbol& each) {
    return ELF64_ST_TYPE(each.st_info) != STT_OBJECT || each.st_shndx == SHN_UNDEF || each.st_shndx >= sections.size();
  });
  std::ranges::sort(variables, {}, &elf_symbol::st_value);
  for (auto each = variables.begin(); each != variables.end(); ++each) {
    const range bytes = range{0, std::int64_t(each->st_size)}.shifted(program.base() + std::int64_t(each->st_value));
    const int protection = bytes.size() < smallest_tracked ? 0 : program.protection_at(bytes.low);
    if (protection == 0 || program.protection_at(bytes.high - 1) != protection) continue;
    // The translator starts an array on a page, and pads it.
    const ElfW(Shdr) & section = sections[each->st_shndx];
    std::uint64_t next = section.sh_addr + section.sh_size;
    if (each + 1 != variables.end()) next = std::min(next, (each + 1)->st_value);
    const bool is_padded = is_complete && program.base() + std::int64_t(next) >= round_up_to_page(bytes.high);
    add_allocation({.bytes = bytes,
                    .own_pages = is_padded && bytes.low % page_size == 0 ? outer_pages(bytes) : inner_pages(bytes),
                    .is_constant = (protection & PROT_WRITE) == 0,
                    .starts_at_an_end =
                        !is_complete ||
                        (each != variables.begin() && (each - 1)->st_value + (each - 1)->st_size == each->st_value)});
  }
}

} // namespace pcc::runtime
