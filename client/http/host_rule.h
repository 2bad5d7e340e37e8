// Which names a request's Host header may hold. A web page elsewhere can point its own name at this
// machine (DNS rebinding), and the browser then lets it read the answers. Its requests carry that
// name.
#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace clbench::http {

// "Dash.Example.org." and "dash.example.org:443" are "dash.example.org". Throws UsageError.
std::string host_in(std::string_view text);

// Threads may share it.
class HostRule {
 public:
  // `allowed` come from host_in(). `full_name` may wait for a name server, so it is called at most
  // once, and only for a request that could mean this machine.
  HostRule(const std::vector<std::string>& allowed, const std::string& own_name,
           std::function<std::string()> full_name);

  // What to tell a request with this header, or nothing if it may be answered.
  std::optional<std::string> refusal(const std::string& header) const;

 private:
  bool admits(const std::string& name) const;

  std::set<std::string> names_;
  std::string short_name_;
  std::function<std::string()> look_up_;
  mutable std::once_flag looked_up_;
  mutable std::string full_name_;
};

}  // namespace clbench::http
