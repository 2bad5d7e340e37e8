#pragma once

#include <filesystem>
#include <string_view>

#include "common/os/descriptor.h"

namespace clbench::os {

// The next content of a file, written a piece at a time. A crash leaves either the old content or
// the new. Each call throws std::system_error.
class Draft {
 public:
  Draft(std::filesystem::path path, unsigned mode);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  void append(std::string_view bytes) const;
  void commit() const;

 private:
  void require(bool succeeded) const;

  std::filesystem::path path_;
  std::filesystem::path draft_;
  Descriptor file_;
};

}  // namespace clbench::os
