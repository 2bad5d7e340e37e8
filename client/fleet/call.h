// gRPC calls on one thread. Messages stay bytes here: gRPC's own parsing hangs a stream, or drops a
// message without a word, when a string in it is not UTF-8.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "client/fleet/failure.h"

namespace grpc {
class Channel;
class CompletionQueue;
}  // namespace grpc

namespace clbench::fleet {

// Must outlive its calls.
class CallQueue {
 public:
  CallQueue();
  ~CallQueue();

  // Handles at most one step of one call, waiting up to `limit` for it.
  void handle_next(std::chrono::milliseconds limit);

 private:
  friend class Call;
  std::unique_ptr<grpc::CompletionQueue> queue_;
  std::size_t pending_ = 0;
};

// One request to a method of the agent's service, and its responses. Cancelled with the object.
class Call {
 public:
  // `on_change` is called from CallQueue::handle_next(), and may destroy the call.
  Call(CallQueue& queue, const std::shared_ptr<grpc::Channel>& channel, const std::string& method,
       const std::string& request, std::function<void()> on_change);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  // Whether the request went out to a gRPC server.
  bool connected() const;
  // The next response is read only once this one has been taken.
  std::optional<std::string> take_response();
  // Set once every response has been taken and the call has ended.
  const std::optional<CallStatus>& status() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace clbench::fleet
