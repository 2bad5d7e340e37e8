// The form of the agent's files: a line that names the format, framed messages, and a checksum.
// Release 1.0.0 wrote no checksum, and stops reading where the frames end.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace clbench::agent {

struct StateFile {
  enum class Condition { kAbsent, kIntact, kDamaged, kNewer };

  Condition condition = Condition::kAbsent;
  // Empty unless it is intact.
  std::vector<std::string> messages;
  // Of a damaged file: the spares that are sound, and if it was cut, what is left of the first
  // message.
  std::vector<std::string> spares;
  std::string stump;
};

// `header` is a name, a space and a version.
StateFile read_state_file(const std::filesystem::path& path, std::string_view header);

// Each of the `spares` has a checksum of its own, and can be found whatever happens to the rest.
void write_state_file(const std::filesystem::path& path, std::string_view header,
                      const std::vector<std::string>& messages,
                      const std::vector<std::string>& spares = {});

}  // namespace clbench::agent
