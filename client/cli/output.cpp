#include "client/cli/output.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <system_error>

#include "client/cli/invocation.h"
#include "proto/support/descriptor.h"
#include "proto/support/errors.h"
#include "proto/support/files.h"

namespace clbench::cli {
namespace {

namespace fs = std::filesystem;

constexpr long kNarrowest = 40;
constexpr long kWidest = 1000;

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

fs::path folder_of(const fs::path& path) { return fs::absolute(path).parent_path(); }

// Links, pipes and devices such as /dev/stdout must be written through, not replaced.
bool is_replaceable(const fs::path& path) {
  struct stat status{};
  const bool plain = ::lstat(path.c_str(), &status) != 0 || S_ISREG(status.st_mode);
  return plain && ::access(folder_of(path).c_str(), W_OK | X_OK) == 0;
}

int write_error(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored) || !path.has_filename()) return EISDIR;
  if (::access(path.c_str(), W_OK) == 0) return 0;
  if (errno != ENOENT) return errno;
  // Only making a file shows whether one can be made: root passes access() even in /proc.
  const fs::path probe = folder_of(path) / (".clbench-" + std::to_string(::getpid()));
  if (!Descriptor(::open(probe.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600))) {
    return errno;
  }
  ::unlink(probe.c_str());
  return 0;
}

}  // namespace

bool same_file(const std::string& one, const std::string& other) {
  std::error_code ignored;
  const auto place = [&](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path), ignored);
  };
  return !one.empty() && !other.empty() && place(one) == place(other);
}

Output::Output(const std::string& path) : path_(path == "-" ? "" : path) {
  require_writable(path_);
}

void require_writable(const std::string& path) {
  if (path.empty()) return;
  if (const int error = write_error(path); error != 0) {
    throw UsageError("cannot write " + path + ": " + std::generic_category().message(error));
  }
}

void Output::write_file(std::string_view text) {
  const bool first = written_.empty();
  written_ += text;
  if (is_replaceable(path_)) {
    struct stat old{};
    replace_file(path_, written_, ::stat(path_.c_str(), &old) == 0 ? old.st_mode & 0777 : 0666);
    return;
  }
  const int flags = O_WRONLY | O_CREAT | O_CLOEXEC | (first ? O_TRUNC : O_APPEND);
  const Descriptor file(::open(path_.c_str(), flags, 0666));
  if (!file || !write_all(file.get(), text)) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + path_.string());
  }
}

void Output::write(std::string_view text) {
  if (!path_.empty()) {
    try {
      write_file(text);
      return;
    } catch (const std::system_error& error) {
      warn(std::string(error.what()) + "; printing to standard output instead");
      failed_ = true;
      path_.clear();
    }
  }
  // A reader that has seen enough, such as `head`, is no failure.
  if (write_all(STDOUT_FILENO, text) || errno == EPIPE) return;
  warn("cannot write to standard output: " + std::generic_category().message(errno));
  failed_ = true;
}

render::Style Output::style() const { return style_of(path_.empty() ? STDOUT_FILENO : -1); }

bool is_live_terminal(int descriptor) {
  return ::isatty(descriptor) == 1 && variable("TERM") != "dumb";
}

render::Style style_of(int descriptor) {
  render::Style style;
  style.colour = is_live_terminal(descriptor) && variable("NO_COLOR").empty();
  long columns = std::strtol(std::string(variable("COLUMNS")).c_str(), nullptr, 10);
  winsize window{};
  if (columns <= 0 && ::ioctl(descriptor, TIOCGWINSZ, &window) == 0) columns = window.ws_col;
  if (columns > 0) style.width = std::clamp(columns, kNarrowest, kWidest);
  return style;
}

}  // namespace clbench::cli
