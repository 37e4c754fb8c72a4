#include "memory/loaded_object.hpp"

#include "memory/pages.hpp"

#include <sys/auxv.h>
#include <sys/mman.h>

#include <cstring>

namespace pcc::runtime {
namespace {

#if defined(__x86_64__)
constexpr unsigned for_calls = R_X86_64_JUMP_SLOT, in_offset_table = R_X86_64_GLOB_DAT, in_data = R_X86_64_64;
#elif defined(__aarch64__)
constexpr unsigned for_calls = R_AARCH64_JUMP_SLOT, in_offset_table = R_AARCH64_GLOB_DAT, in_data = R_AARCH64_ABS64;
#else
#error "pcc runs on x86-64 and AArch64"
#endif

std::uint32_t gnu_hash(std::string_view name) {
  std::uint32_t hash = 5381;
  for (const unsigned char each : name) hash = hash * 33 + each;
  return hash;
}

/// The numbers of the symbols that may have this name.
range candidates(const std::uint32_t* table, std::string_view name) {
  const std::uint32_t bucket_count = table[0], first_hashed = table[1], filter_words = table[2];
  const std::uint32_t *buckets = table + 4 + std::size_t{2} * filter_words, *chains = buckets + bucket_count;
  const std::uint32_t first = buckets[gnu_hash(name) % bucket_count];
  if (first == 0) return {};
  std::uint32_t last = first;
  while ((chains[last - first_hashed] & 1) == 0) ++last;
  return {first, last + 1};
}

} // namespace

loaded_object::loaded_object(const dl_phdr_info& mapped, bool is_executable)
    : path_(mapped.dlpi_name), base_(std::int64_t(mapped.dlpi_addr)), segments_(mapped.dlpi_phdr, mapped.dlpi_phnum),
      is_executable_(is_executable) {
  const auto segment = std::ranges::find(segments_, PT_DYNAMIC, &ElfW(Phdr)::p_type);
  if (segment == segments_.end()) return;
  const auto* first = reinterpret_cast<const ElfW(Dyn)*>(pointer_to(bytes_of(*segment).low));
  std::size_t count = 0;
  while (first[count].d_tag != DT_NULL) ++count;
  dynamic_ = {first, count};
}

range loaded_object::bytes_of(const ElfW(Phdr) & segment) const {
  return range{0, std::int64_t(segment.p_memsz)}.shifted(base_ + std::int64_t(segment.p_vaddr));
}

std::uint64_t loaded_object::value_of(int tag) const {
  const auto found = std::ranges::find(dynamic_, tag, &ElfW(Dyn)::d_tag);
  return found == dynamic_.end() ? 0 : found->d_un.d_val;
}

// The dynamic linker adds the base to most entries, but not to those that it cannot write.
template <class T> T* loaded_object::table(int tag) const {
  const auto place = static_cast<std::int64_t>(value_of(tag));
  return place == 0 ? nullptr : reinterpret_cast<T*>(pointer_to(place < base_ ? place + base_ : place));
}

std::string_view loaded_object::name() const {
  if (const std::uint64_t soname = value_of(DT_SONAME)) return table<const char>(DT_STRTAB) + soname;
  const std::string_view whole = path_;
  return whole.substr(whole.rfind('/') + 1);
}

bool loaded_object::is_runtime() const {
  return protection_at(address_of(reinterpret_cast<const void*>(&count_of_loads))) != 0;
}

bool loaded_object::is_program() const { return !is_runtime() && (is_executable_ || needs(PCC_SONAME)); }

bool loaded_object::needs(std::string_view library) const {
  const char* strings = table<const char>(DT_STRTAB);
  return std::ranges::any_of(dynamic_, [&](const ElfW(Dyn) & each) {
    return each.d_tag == DT_NEEDED && strings + each.d_un.d_val == library;
  });
}

bool loaded_object::mentions(std::span<const std::string_view> libraries) const {
  // Code is skipped, unless the linker has put the constants with it.
  const bool has_only_constants = std::ranges::any_of(
      segments_, [](const ElfW(Phdr) & each) { return each.p_type == PT_LOAD && each.p_flags == PF_R; });
  for (const ElfW(Phdr) & segment : segments_) {
    if (segment.p_type != PT_LOAD || segment.p_flags != (has_only_constants ? PF_R : PF_R | PF_X)) continue;
    const std::string_view text(pointer_to(bytes_of(segment).low), segment.p_memsz);
    for (std::size_t at = text.find("lib"); at != std::string_view::npos; at = text.find("lib", at + 1))
      if (std::ranges::any_of(libraries, [&](std::string_view name) { return text.substr(at).starts_with(name); }))
        return true;
  }
  return false;
}

range_set loaded_object::code() const {
  range_set all;
  for (const ElfW(Phdr) & each : segments_)
    if (each.p_type == PT_LOAD && (each.p_flags & PF_X) != 0) all |= bytes_of(each);
  return all;
}

range_set loaded_object::constants() const {
  range_set all;
  for (const ElfW(Phdr) & each : segments_)
    if (each.p_type == PT_GNU_RELRO || (each.p_type == PT_LOAD && (each.p_flags & (PF_R | PF_W)) == PF_R))
      all |= bytes_of(each);
  return all;
}

range_set loaded_object::relocated_constants() const {
  // An executable that is not position-independent needs no relocations.
  if (base_ == 0) return constants();
  const auto segment = std::ranges::find(segments_, PT_GNU_RELRO, &ElfW(Phdr)::p_type);
  return segment == segments_.end() ? range{} : bytes_of(*segment);
}

int loaded_object::protection_at(std::int64_t address) const {
  const range byte{address, address + 1};
  int protection = 0;
  for (const ElfW(Phdr) & each : segments_) {
    const range bytes = bytes_of(each);
    if (each.p_type == PT_GNU_RELRO && range{bytes.low, bytes.high & -page_size}.contains(byte)) return PROT_READ;
    if (each.p_type == PT_LOAD && bytes.contains(byte))
      protection =
          PROT_READ | ((each.p_flags & PF_W) != 0 ? PROT_WRITE : 0) | ((each.p_flags & PF_X) != 0 ? PROT_EXEC : 0);
  }
  return protection;
}

std::vector<elf_symbol*> loaded_object::definitions(std::string_view function) const {
  constexpr ElfW(Half) is_hidden = 0x8000;
  const auto *hashes = table<const std::uint32_t>(DT_GNU_HASH), *old_hashes = table<const std::uint32_t>(DT_HASH);
  const range numbers =
      hashes != nullptr ? candidates(hashes, function) : range{0, old_hashes != nullptr ? old_hashes[1] : 0};
  const auto* versions = table<const ElfW(Half)>(DT_VERSYM);
  std::vector<elf_symbol*> found;
  for (std::int64_t k = numbers.low; k < numbers.high; ++k) {
    elf_symbol* each = table<elf_symbol>(DT_SYMTAB) + k;
    if (each->st_shndx == SHN_UNDEF || table<const char>(DT_STRTAB) + each->st_name != function) continue;
    found.insert(versions != nullptr && (versions[k] & is_hidden) != 0 ? found.end() : found.begin(), each);
  }
  return found;
}

std::vector<loaded_object::reference> loaded_object::references() const {
  const char* strings = table<const char>(DT_STRTAB);
  const elf_symbol* symbols = table<elf_symbol>(DT_SYMTAB);
  std::vector<reference> all;
  const auto add = [&](int tag, int size_tag, std::size_t skipped) {
    for (const auto& each :
         std::span(table<const ElfW(Rela)>(tag), value_of(size_tag) / sizeof(ElfW(Rela))).subspan(skipped))
      if (const unsigned type = ELF64_R_TYPE(each.r_info);
          type == for_calls || type == in_offset_table || type == in_data)
        all.push_back({strings + symbols[ELF64_R_SYM(each.r_info)].st_name,
                       reinterpret_cast<void**>(pointer_to(base_ + std::int64_t(each.r_offset))), type == for_calls});
  };
  add(DT_JMPREL, DT_PLTRELSZ, 0);
  add(DT_RELA, DT_RELASZ, value_of(DT_RELACOUNT));
  return all;
}

// The dynamic linker holds its lock, which one thread may take again, during a callback.
void with_loaded_objects(const std::function<void(const object_list&)>& visit) {
  const auto collect = [](dl_phdr_info* mapped, std::size_t /*size*/, void* list) {
    object_list& objects = *static_cast<object_list*>(list);
    // The kernel's own library defines the clocks, but nothing is linked to it.
    const loaded_object next(*mapped, objects.empty());
    if (next.protection_at(std::int64_t(getauxval(AT_SYSINFO_EHDR))) == 0) objects.push_back(next);
    return 0;
  };
  std::function<void()> locked = [&] {
    object_list objects;
    dl_iterate_phdr(collect, &objects);
    visit(objects);
  };
  dl_iterate_phdr(
      [](dl_phdr_info*, std::size_t, void* call) { return (*static_cast<std::function<void()>*>(call))(), 1; },
      &locked);
}

std::uint64_t count_of_loads() {
  std::uint64_t loads = 0;
  dl_iterate_phdr([](dl_phdr_info* mapped, std::size_t,
                     void* count) { return *static_cast<std::uint64_t*>(count) = mapped->dlpi_adds, 1; },
                  &loads);
  return loads;
}

} // namespace pcc::runtime
