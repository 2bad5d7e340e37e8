#include <memory>

#include "client/cli/commands.h"
#include "client/cli/run_options.h"
#include "client/http/host_rule.h"
#include "client/http/server.h"
#include "client/http/site.h"
#include "common/os/memory.h"
#include "common/os/own_name.h"
#include "common/os/system.h"
#include "common/text/errors.h"

namespace clbench::cli {
namespace {

constexpr const char* kDefaultHost = "127.0.0.1";
constexpr std::uint16_t kDefaultPort = 9632;

struct ServeOptions {
  std::string listen;
  std::string max_age;
  std::vector<std::string> allow_hosts;
};

Address listen_address(const std::string& given, const Options& options) {
  const std::string& text = given.empty() ? options.listen : given;
  const Address address = parse_address(text.empty() ? kDefaultHost : text, kDefaultPort);
  if (address.is_unix()) throw UsageError("serve listens on ADDR:PORT, not on a Unix socket");
  return address;
}

http::Sources sources(const std::string& given_max_age, const Options& options) {
  http::Sources result{.history = options.db,
                       .inventory = options.inventory,
                       .groups = options.groups,
                       .tls = {options.tls_dir, options.insecure}};
  const std::string& max_age = given_max_age.empty() ? options.max_age : given_max_age;
  if (!max_age.empty()) result.max_age = parse_duration(max_age);
  return result;
}

std::vector<std::string> allowed_hosts(const ServeOptions& given, const Options& options) {
  if (given.allow_hosts.empty()) return options.allow_hosts;
  return about_option("--allow-host",
                      [&] { return collect(listed_names(given.allow_hosts), http::host_in); });
}

ExitStatus serve(const ServeOptions& given, Invocation& call) {
  os::use_one_heap();
  const Address address = listen_address(given.listen, call.options);
  std::vector<std::string> allowed = allowed_hosts(given, call.options);
  const bool names_given = !allowed.empty();
  allowed.push_back(http::host_in(address.text()));
  const http::HostRule rule(allowed, os::host_name(), os::full_host_name);
  http::Site site(sources(given.max_age, call.options));
  http::Server server(address, [&site](const std::string& target) {
    try {
      return site.get(target);
    } catch (const std::exception& error) {
      warn(std::string("cannot answer a request: ") + error.what());
      throw;
    }
  });
  // On a network it has names that it cannot know, such as a Kubernetes service's.
  if (is_loopback(server.address()) || names_given) {
    server.check_hosts([&rule](const std::string& header) { return rule.refusal(header); });
  }
  if (!is_loopback(server.address())) {
    warn("anyone who can reach " + server.address().text() +
         " can read the history: serve has no TLS and no login");
  }
  call.out.write("listening on http://" + server.address().text() + "\n");
  server.run();
  return ExitStatus::kOk;
}

}  // namespace

void add_serve_commands(Command& root) {
  auto options = std::make_shared<ServeOptions>();
  root.add("serve", "Serve the history as a dashboard, as Prometheus metrics and as JSON")
      .option("--listen", "ADDR:PORT", options->listen, "Where to listen; default 127.0.0.1:9632")
      .option("--max-age", "AGE", options->max_age,
              "Alert on results that are older, as check does; default 7d")
      .option("--allow-host", "NAME", options->allow_hosts,
              "Also answer requests for this name, as from a reverse proxy; repeatable")
      .example("serve")
      .example("serve --allow-host clbench.example.org")
      .example("--inventory lab.toml serve --listen 0.0.0.0:9632")
      .action({Format::kTable}, [options](Invocation& call) { return serve(*options, call); });
}

}  // namespace clbench::cli
