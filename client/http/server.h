// A read-only HTTP/1.1 server that knows nothing of what it serves.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "client/http/response.h"
#include "common/address/address.h"

namespace clbench::http {

struct Limits {
  // The request line and all fields. A browser behind a login proxy sends a few KiB of cookies.
  std::uint32_t head_bytes = 16 << 10;
  std::size_t connections = 128;
  // Requests that are worked on at once. The others wait.
  std::size_t threads = 4;
  // For a whole request to arrive, and for a connection to stay idle.
  std::chrono::milliseconds read_time = std::chrono::seconds(10);
  std::chrono::milliseconds answer_time = std::chrono::seconds(60);
  std::chrono::milliseconds write_time = std::chrono::seconds(60);
  // For answers that are under way when the server is told to stop.
  std::chrono::milliseconds stop_time = std::chrono::seconds(3);
};

// Answers a GET of a target such as "/api/v1/runs?limit=5". It is called on several threads.
// An exception becomes a 500 with its message.
using Handler = std::function<Response(const std::string& target)>;

// Given a request's Host header, which is empty if it has none, says why the request is forbidden.
// It is called on several threads.
using HostCheck = std::function<std::optional<std::string>(const std::string& header)>;

// Answers /healthz itself, so that no slow handler delays it.
class Server {
 public:
  // Listens at once. Throws std::runtime_error if it cannot.
  Server(const Address& address, Handler handler, const Limits& limits = {});
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  // With the port that was chosen, if 0 was asked for.
  Address address() const;

  // Before run(). /healthz tells nothing, and is not checked.
  void check_hosts(HostCheck check);

  // Serves until stop(), SIGTERM or SIGINT.
  void run();
  // From any thread.
  void stop();

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace clbench::http
