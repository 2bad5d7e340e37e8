#include "server/agent/listen.h"

#include <netdb.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <memory>
#include <system_error>

#include "proto/support/descriptor.h"

namespace clbench::agent {
namespace {

bool is_served(const std::string& path) {
  sockaddr_un name{.sun_family = AF_UNIX};
  path.copy(name.sun_path, sizeof name.sun_path - 1);
  const Descriptor probe(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  return ::connect(probe.get(), reinterpret_cast<const sockaddr*>(&name), sizeof name) == 0;
}

// Zero, or the error that binding gives.
int try_binding(const addrinfo& candidate) {
  const Descriptor trial(::socket(candidate.ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  // On a host without IPv6, gRPC serves [::] over IPv4.
  if (!trial) return 0;
  const int yes = 1;
  ::setsockopt(trial.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  return ::bind(trial.get(), candidate.ai_addr, candidate.ai_addrlen) == 0 ? 0 : errno;
}

}  // namespace

void check_can_listen(const Address& address) {
  const std::string failed = "cannot listen on " + address.text();
  if (address.is_unix()) {
    if (!is_served(address.socket_path)) return;
    throw std::system_error(EADDRINUSE, std::generic_category(), failed);
  }
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  const std::string port = std::to_string(address.port);
  if (const int error = ::getaddrinfo(address.host.c_str(), port.c_str(), &hints, &first)) {
    throw std::runtime_error(failed + ": " + ::gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(first, ::freeaddrinfo);
  int least_error = EADDRNOTAVAIL;
  for (const addrinfo* candidate = first; candidate != nullptr; candidate = candidate->ai_next) {
    const int error = try_binding(*candidate);
    if (error == EADDRINUSE) throw std::system_error(error, std::generic_category(), failed);
    if (least_error != 0) least_error = error;
  }
  if (least_error != 0) throw std::system_error(least_error, std::generic_category(), failed);
}

}  // namespace clbench::agent
