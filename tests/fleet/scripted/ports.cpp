#include "tests/fleet/scripted/ports.h"

#include <arpa/inet.h>
#include <poll.h>

#include <array>
#include <system_error>

#include "proto/transport/address.h"
#include "tests/support/process.h"

namespace clbench::test {
namespace {

constexpr int kPollMilliseconds = 20;

Descriptor new_socket() { return Descriptor(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)); }

sockaddr_in to_socket_address(const Address& address) {
  sockaddr_in binary{.sin_family = AF_INET, .sin_port = htons(address.port)};
  ::inet_pton(AF_INET, address.host.c_str(), &binary.sin_addr);
  return binary;
}

bool is_readable(int socket) {
  pollfd entry{socket, POLLIN, 0};
  return ::poll(&entry, 1, kPollMilliseconds) == 1;
}

Descriptor next_caller(const DeadPort& port) {
  return Descriptor(
      is_readable(port.socket()) ? ::accept4(port.socket(), nullptr, nullptr, SOCK_CLOEXEC) : -1);
}

bool copy_some(int from, int to) {
  std::array<char, 16384> block{};
  const ssize_t count = ::recv(from, block.data(), block.size(), 0);
  return count > 0 && ::send(to, block.data(), count, MSG_NOSIGNAL) == count;
}

}  // namespace

DeadPort::DeadPort(Kind kind) : socket_(new_socket()) {
  sockaddr_in binary = to_socket_address({"127.0.0.1", 0});
  socklen_t size = sizeof binary;
  if (::bind(socket(), reinterpret_cast<sockaddr*>(&binary), size) != 0 ||
      ::getsockname(socket(), reinterpret_cast<sockaddr*>(&binary), &size) != 0 ||
      (kind == Kind::kSilent && ::listen(socket(), SOMAXCONN) != 0)) {
    throw std::system_error(errno, std::generic_category(), "cannot take a loopback port");
  }
  address_ = "127.0.0.1:" + std::to_string(ntohs(binary.sin_port));
}

Stranger::Stranger(std::string banner)
    : thread_([this, text = std::move(banner)](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
          if (const Descriptor caller = next_caller(port_)) {
            ::send(caller.get(), text.data(), text.size(), MSG_NOSIGNAL);
          }
        }
      }) {}

Relay::Relay(const std::string& target)
    : thread_([this,
               binary = to_socket_address(parse_address(target, 0))](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
          if (cut_) std::this_thread::sleep_for(std::chrono::milliseconds(kPollMilliseconds));
          const Descriptor caller = cut_ ? Descriptor() : next_caller(port_);
          if (!caller) continue;
          ++connections_;
          const Descriptor callee = new_socket();
          if (::connect(callee.get(), reinterpret_cast<const sockaddr*>(&binary), sizeof binary) ==
              0) {
            carrying_ = true;
            carry(stop, caller, callee);
            carrying_ = false;
          }
        }
      }) {}

void Relay::carry(const std::stop_token& stop, const Descriptor& caller,
                  const Descriptor& callee) const {
  while (!stop.stop_requested() && !cut_) {
    std::array<pollfd, 2> ends = {{{caller.get(), POLLIN, 0}, {callee.get(), POLLIN, 0}}};
    ::poll(ends.data(), ends.size(), kPollMilliseconds);
    if (ends[0].revents != 0 && !copy_some(caller.get(), callee.get())) return;
    if (ends[1].revents != 0 && !copy_some(callee.get(), caller.get())) return;
  }
}

void Relay::cut() {
  cut_ = true;
  eventually([this] { return !carrying_; });
}

}  // namespace clbench::test
