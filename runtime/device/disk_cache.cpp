#include "device/disk_cache.hpp"

#include "support/messages.hpp"
#include "support/settings.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>

namespace pcc::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t digest_length = 32;
constexpr std::string_view suffix = ".pcc", hex_digits = "0123456789abcdef";

std::string digest(std::string_view text) {
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  std::string hex(digest_length, '0');
  std::snprintf(hex.data(), hex.size() + 1, "%016llx%016llx", pcc_u64{hash.high64}, pcc_u64{hash.low64});
  return hex;
}

using open_file = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

struct file_status {
  fs::path path;
  std::int64_t bytes;
  std::chrono::system_clock::time_point used;
};

/// An entry is code, so one that somebody else could have written is not trusted.
bool is_private(const struct stat& status) {
  return S_ISREG(status.st_mode) && status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

/// The user's entries, and what killed processes left half written.
std::vector<file_status> files_in(const std::string& folder) {
  std::vector<file_status> files;
  std::error_code failed;
  for (fs::directory_iterator each(folder, failed); !failed && each != fs::directory_iterator();
       each.increment(failed)) {
    const std::string name = each->path().filename();
    if (name.find_first_not_of(hex_digits) != digest_length || name.find(suffix) != digest_length) continue;
    struct stat status{};
    if (lstat(each->path().c_str(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_uid != geteuid()) continue;
    files.push_back({each->path(), status.st_size,
                     std::chrono::system_clock::from_time_t(status.st_mtim.tv_sec) +
                         std::chrono::nanoseconds(status.st_mtim.tv_nsec)});
  }
  return files;
}

/// Gives the reason if it fails.
std::string write_atomically(const std::string& path, const std::string& bytes) {
  // Writing past this limit would not just fail: a signal would end the program.
  if (rlimit most{}; getrlimit(RLIMIT_FSIZE, &most) == 0 && bytes.size() > most.rlim_cur) return std::strerror(EFBIG);
  std::string temporary = path + ".XXXXXX";
  const int descriptor = mkostemp(temporary.data(), O_CLOEXEC);
  if (descriptor < 0) return std::strerror(errno);
  struct stat status{};
  const bool is_exposed = fstat(descriptor, &status) == 0 && !is_private(status);
  std::FILE* file = fdopen(descriptor, "wb");
  const bool written = file != nullptr && std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
  const bool closed = (file != nullptr ? std::fclose(file) : close(descriptor)) == 0;
  if (!is_exposed && written && closed && std::rename(temporary.c_str(), path.c_str()) == 0) return {};
  const std::string reason = is_exposed ? "its file system keeps no file private" : std::strerror(errno);
  unlink(temporary.c_str());
  return reason;
}

/// Checks no more than the start, which keeps a listing quick.
std::string label_in(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string head;
  std::getline(file, head, '\0');
  const bool is_whole = file.good() && head.size() >= digest_length &&
                        head.find_first_not_of(hex_digits) >= digest_length &&
                        std::ranges::none_of(head, [](unsigned char each) { return each < ' '; });
  return is_whole ? head.substr(digest_length) : "(damaged)";
}

} // namespace

std::string disk_cache::file_name(const std::string& key) const {
  return concat(digest(concat(version_, "\n", geteuid(), "\n", key)), suffix);
}

std::optional<std::string> disk_cache::load(const std::string& key) const {
  if (folder_.empty()) return {};
  const std::string name = file_name(key);
  const std::string path = folder_ + "/" + name;
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !is_private(status)) return {}; // Opening a pipe would block.
  const open_file file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file || fstat(fileno(file.get()), &status) != 0 || !is_private(status)) return {};
  std::string bytes(status.st_size, '\0');
  if (std::fread(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() || bytes.size() < digest_length) return {};
  const std::string body = bytes.substr(digest_length);
  if (!bytes.starts_with(digest(name + body))) return {};
  futimens(fileno(file.get()), nullptr);
  return body.substr(body.find('\0') + 1);
}

void disk_cache::store(const std::string& key, const std::string& label, const std::string& content) const {
  const std::string name = file_name(key), body = label + '\0' + content;
  std::error_code ignored;
  if (fs::create_directories(folder_, ignored)) fs::permissions(folder_, fs::perms::owner_all, ignored);
  const std::string bytes = digest(name + body) + body;
  std::string reason = "HOME is not set";
  if (std::ssize(bytes) > limit_) reason = "an entry is larger than PCC_CACHE_LIMIT";
  else if (!folder_.empty()) reason = write_atomically(folder_ + "/" + name, bytes);
  if (!reason.empty() && is_first_warning(topic::cache))
    warn(concat("kernels will be compiled and tuned again in the next run, since the cache cannot be written (",
                folder_, folder_.empty() ? "" : ": ", reason, ")",
                std::ssize(bytes) > limit_ ? "" : "; set PCC_CACHE_DIR"));
  trim();
}

void disk_cache::trim() const {
  std::vector<file_status> files = files_in(folder_);
  std::ranges::sort(files, std::greater(), &file_status::used);
  std::int64_t total = 0;
  std::error_code ignored;
  for (const file_status& each : files) {
    const bool unfinished = each.path.extension() != suffix;
    if (!unfinished) total += each.bytes;
    if (unfinished ? std::chrono::system_clock::now() - each.used > std::chrono::hours(1) : total > limit_)
      fs::remove(each.path, ignored);
  }
}

std::vector<disk_cache::entry> disk_cache::list() const {
  std::vector<entry> entries;
  for (const file_status& each : files_in(folder_))
    if (each.path.extension() == suffix) entries.push_back({label_in(each.path), each.bytes});
  std::ranges::sort(entries, {}, &entry::label);
  return entries;
}

void disk_cache::clear() const {
  for (const file_status& each : files_in(folder_))
    if (std::error_code failed; !fs::remove(each.path, failed) && failed)
      throw error(concat("cannot remove ", each.path.string(), ": ", failed.message()));
}

disk_cache user_cache() {
  const settings& wanted = current_settings();
  return {wanted.cache_folder, wanted.cache_limit, concat("pcc " PCC_VERSION " ", int{PCC_ABI_VERSION})};
}

} // namespace pcc::runtime
