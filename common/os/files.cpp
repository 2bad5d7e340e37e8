#include "common/os/files.h"

#include <fcntl.h>
#include <grp.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "common/os/draft.h"
#include "common/text/errors.h"
#include "common/text/text.h"

namespace clbench::os {
namespace {

Descriptor open(const fs::path& path, int flags, unsigned mode = 0) {
  return Descriptor(::open(path.c_str(), flags | O_CLOEXEC, mode));
}

// flock needs only read access. O_CREAT comes second because in a sticky folder such as /run/lock
// the kernel refuses it on another user's file. Anyone can write there, so links are not followed.
Descriptor open_shared(const fs::path& path) {
  constexpr int kFlags = O_RDONLY | O_NOFOLLOW | O_NONBLOCK;
  constexpr mode_t kReadableByAll = 0644;
  if (Descriptor existing = open(path, kFlags); existing || errno != ENOENT) return existing;
  Descriptor made = open(path, kFlags | O_CREAT | O_EXCL, kReadableByAll);
  if (!made) return errno == EEXIST ? open(path, kFlags) : Descriptor();
  ::fchmod(made.get(), kReadableByAll);  // Whatever the umask.
  return made;
}

Descriptor locked(Descriptor file, int how) {
  return file && ::flock(file.get(), how) == 0 ? std::move(file) : Descriptor();
}

}  // namespace

std::string read_file(const fs::path& path, std::uint64_t limit) {
  const auto failure = [&](const std::string& cause) {
    return UsageError("cannot read " + path.string() + ": " + cause);
  };
  const Descriptor file = open_to_read(path);
  std::string content;
  while (file && read_some(file.get(), content)) {
    if (content.size() > limit)
      throw failure("it is larger than the limit of " + format_size(limit));
  }
  if (const std::error_code error = last_error()) throw failure(error.message());
  return content;
}

std::string read_text(const fs::path& path, std::uint64_t limit) try {
  return std::string(trim(read_file(path, limit)));
} catch (const UsageError&) {
  return "";
}

Descriptor open_to_read(const fs::path& path) { return open(path, O_RDONLY); }

Descriptor open_to_write(const fs::path& path, bool append) {
  return open(path, O_WRONLY | O_CREAT | (append ? O_APPEND : O_TRUNC), 0666);
}

void replace_file(const fs::path& path, std::string_view content, unsigned mode) {
  const Draft draft(path, mode);
  draft.append(content);
  draft.commit();
}

void replace_owned_file(const fs::path& path, std::string_view content, unsigned mode) {
  struct stat owner{};
  const bool owned =
      ::lstat(path.c_str(), &owner) == 0 || ::stat(path.parent_path().c_str(), &owner) == 0;
  replace_file(path, content, mode);
  if (owned && ::geteuid() == 0 && owner.st_uid != 0 &&
      ::lchown(path.c_str(), owner.st_uid, owner.st_gid) != 0) {
    throw std::system_error(last_error(), "cannot hand over " + path.string());
  }
}

std::vector<fs::path> list_folder(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); entry != fs::directory_iterator();
       entry.increment(error)) {
    entries.push_back(entry->path());
  }
  std::ranges::sort(entries);
  return entries;
}

bool is_present(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

bool is_on_network(const fs::path& path) {
  constexpr auto kShared = std::to_array<std::uint32_t>({
      0x6969,  // NFS
      0x517b,
      0xff534d42,
      0xfe534d42,  // SMB
      0x5346414f,
      0x6b414653,  // AFS
      0x00c36400,  // Ceph
      0x0bd00bd0,  // Lustre
      0x47504653,  // GPFS
      0x19830326,  // BeeGFS
      0xaad7aaea,  // PanFS
      0x01161970,  // GFS2
      0x7461636f,  // OCFS2
      0x01021997,  // 9P
      0x65735546,  // FUSE, which carries sshfs and GlusterFS
  });
  struct statfs system{};
  return ::statfs(path.c_str(), &system) == 0 &&
         std::ranges::count(kShared, static_cast<std::uint32_t>(system.f_type)) > 0;
}

std::error_code write_refusal(const fs::path& path, bool and_read) {
  const int rights = W_OK | (and_read ? R_OK : 0);
  return ::faccessat(AT_FDCWD, path.c_str(), rights, AT_EACCESS) == 0 ? std::error_code()
                                                                      : last_error();
}

std::error_code creation_refusal(const fs::path& path) {
  std::error_code error;
  if (fs::is_directory(path, error) || !path.has_filename())
    return make_error_code(std::errc::is_a_directory);
  if (error = write_refusal(path); error != std::errc::no_such_file_or_directory) return error;
  // Only making a file shows whether one can be made: root passes access() even in /proc.
  const fs::path probe =
      fs::absolute(path).parent_path() / (".clbench-" + std::to_string(::getpid()));
  if (!open(probe, O_WRONLY | O_CREAT | O_EXCL, 0600)) return last_error();
  ::unlink(probe.c_str());
  return {};
}

std::string writing_group(const fs::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0 || status.st_gid == 0 || (status.st_mode & S_IWGRP) == 0)
    return "";
  const group* const owner = ::getgrgid(status.st_gid);
  return owner != nullptr ? owner->gr_name : "";
}

fs::path make_private_folder(const fs::path& parent) {
  std::string path = parent / "clbench-XXXXXX";
  return ::mkdtemp(path.data()) != nullptr ? path : "";
}

Descriptor lock(const fs::path& path) {
  std::error_code ignored;
  return locked(open(path, fs::is_directory(path, ignored) ? O_RDONLY : O_RDWR | O_CREAT, 0644),
                LOCK_EX);
}

Descriptor try_lock_shared(const fs::path& path) {
  return locked(open_shared(path), LOCK_EX | LOCK_NB);
}

}  // namespace clbench::os
