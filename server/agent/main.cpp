#include <malloc.h>
#include <poll.h>
#include <sys/signalfd.h>

#include <array>
#include <csignal>
#include <iostream>

#include "proto/support/descriptor.h"
#include "proto/support/errors.h"
#include "proto/support/files.h"
#include "proto/support/limits.h"
#include "proto/transport/credentials.h"
#include "server/agent/agent.h"
#include "server/agent/flags.h"
#include "server/agent/log.h"
#include "server/agent/probe.h"
#include "server/agent/server.h"

namespace clbench::agent {
namespace {

// Before any thread starts, so that all of them inherit the mask.
Descriptor catch_stop_signals() {
  // A closed pipe or a file at its size limit is an error to report, and no reason to die.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // If the parent left this ignored, workers would vanish without an exit status.
  std::signal(SIGCHLD, SIG_DFL);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  ::sigprocmask(SIG_BLOCK, &signals, nullptr);
  return Descriptor(::signalfd(-1, &signals, SFD_CLOEXEC));
}

void wait_for_stop(const Descriptor& signals, bool watch_stdin) {
  std::array<pollfd, 2> sources = {
      {{signals.get(), POLLIN, 0}, {watch_stdin ? STDIN_FILENO : -1, POLLIN, 0}}};
  for (;;) {
    if (::poll(sources.data(), sources.size(), -1) <= 0) continue;
    std::array<char, 256> ignored{};
    if (sources[0].revents != 0 || ::read(STDIN_FILENO, ignored.data(), ignored.size()) <= 0)
      return;
  }
}

// Clients key a history by this name, so two agents on one machine must differ.
std::string default_name(const Address& address) {
  const bool usual = address.is_unix() || address.port == kDefaultAgentPort;
  return host_name() + (usual ? "" : ":" + std::to_string(address.port));
}

void serve(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  const Descriptor signals = catch_stop_signals();
  // gRPC starts a thread for every other core, and glibc would give each an arena that it never
  // hands back.
  ::mallopt(M_ARENA_MAX, 1);
  start_log(invocation.exit_with_stdin);
  const Address address = parse_address(settings.listen, kDefaultAgentPort);
  const std::optional<TlsIdentity> identity =
      agent_identity(address, {settings.tls_dir, settings.insecure});

  Agent agent(settings);
  const Server server(agent, address, identity);
  const std::string name = settings.name.empty() ? default_name(server.address()) : settings.name;
  agent.introduce(name, identity ? std::optional(identity->expires_at) : std::nullopt);
  log_info("serving as " + name + (identity ? " with mutual TLS" : " without TLS") +
           "; results are kept in " + settings.state_dir.string());
  if (!identity && !is_loopback(address))
    log_warning("anyone who can reach this port can start runs");
  std::cout << "listening on " << server.address().text() << '\n' << std::flush;
  wait_for_stop(signals, invocation.exit_with_stdin);
  log_info("stopping");
}

}  // namespace
}  // namespace clbench::agent

int main(int count, char** arguments) {
  using namespace clbench::agent;
  if (count == 4 && arguments[1] == kProbeFlag) {
    serve_probe(arguments[2], std::string_view(arguments[3]) == "nvml");
  }
  try {
    if (const auto invocation = parse_flags(count, arguments)) serve(*invocation);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "clbench-agent: " << error.what() << '\n';
    return dynamic_cast<const clbench::UsageError*>(&error) != nullptr ? 2 : 1;
  }
}
