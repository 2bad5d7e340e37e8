// Where `--notify` sends to.
#pragma once

#include <string>
#include <string_view>

namespace clbench::notify {

struct Target {
  enum class Kind { kWebhook, kMail, kProgram };

  Kind kind = Kind::kWebhook;
  // The URL, which is a secret; the address; or the program's whole path.
  std::string place;

  // Safe to print.
  std::string name() const;
  // Stands for it in the history, and gives nothing away.
  std::string key() const;
};

// http(s)://..., mailto:ADDRESS or exec:PATH. Throws UsageError, without quoting a secret.
Target parse_target(std::string_view text);

// The text with each URL cut down to its scheme and host.
std::string without_secrets(std::string_view text);

}  // namespace clbench::notify
