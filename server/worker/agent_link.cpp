#include "server/worker/agent_link.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>

#include <cstdlib>
#include <thread>

#include "proto/support/descriptor.h"
#include "server/harness/call_log.h"

namespace clbench {
namespace {

bool read_exactly(void* to, std::size_t count) {
  for (auto* next = static_cast<char*>(to); count > 0;) {
    const ssize_t got = ::read(kRequestDescriptor, next, count);
    if (got == 0 || (got < 0 && errno != EINTR)) return false;
    if (got < 0) continue;
    next += got;
    count -= got;
  }
  return true;
}

}  // namespace

bool AgentLink::is_connected() {
  return ::fcntl(kRequestDescriptor, F_GETFD) >= 0 && ::fcntl(kEventDescriptor, F_GETFD) >= 0;
}

AgentLink::AgentLink() {
  // A driver may start a linker, which must not keep the pipes open after a crash.
  for (const int descriptor : {kRequestDescriptor, kEventDescriptor, kCallPageDescriptor}) {
    ::fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  }
  void* page =
      ::mmap(nullptr, sizeof(CallName), PROT_READ | PROT_WRITE, MAP_SHARED, kCallPageDescriptor, 0);
  if (page != MAP_FAILED) CallLog::instance().publish_to(static_cast<CallName*>(page));
  std::thread([this] { watch_agent(); }).detach();
}

void AgentLink::watch_agent() {
  // The wake-ups send the calls that led up to a hang, which the hung thread never will.
  constexpr int kTraceMilliseconds = 500;
  for (;;) {
    pollfd agent{kRequestDescriptor, POLLRDHUP, 0};
    if (::poll(&agent, 1, kTraceMilliseconds) > 0) std::_Exit(EXIT_SUCCESS);
    if (CallLog::instance().tracing()) send_trace();
  }
}

std::optional<wire::Request> AgentLink::receive() {
  FrameLength length = 0;
  if (!read_exactly(&length, sizeof length) || length > kMaxFrameBytes) return std::nullopt;
  std::string bytes(length, '\0');
  wire::Request request;
  if (!read_exactly(bytes.data(), length) || !request.ParseFromString(bytes)) return std::nullopt;
  return request;
}

void AgentLink::send(const wire::Event& event) {
  const std::scoped_lock lock(sending_);
  if (!write_all(kEventDescriptor, frame(event))) std::_Exit(EXIT_FAILURE);
}

void AgentLink::begin(const std::string& variant) {
  wire::Event event;
  event.set_variant(variant);
  send(event);
}

void AgentLink::before_sample(const std::string& variant) {
  if (!CallLog::instance().tracing()) return;
  send_trace();
  CallLog::instance().set_variant(variant);
}

void AgentLink::report(const v1::Measurement& measurement) {
  wire::Event event;
  *event.mutable_measurement() = measurement;
  send(event);
}

void AgentLink::send_trace() {
  const std::scoped_lock lock(sending_);
  if (std::optional<v1::Trace> trace = CallLog::instance().take()) {
    wire::Event event;
    *event.mutable_trace() = std::move(*trace);
    send(event);
  }
}

}  // namespace clbench
