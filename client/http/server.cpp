#include "client/http/server.h"

#include <fmt/format.h>

#include <array>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <csignal>
#include <limits>
#include <list>
#include <optional>

#include "common/os/sockets.h"

namespace clbench::http {
namespace {

namespace asio = boost::asio;
namespace wire = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;
using Milliseconds = std::chrono::milliseconds;

// Closing a socket that has unread input resets it, and the peer may lose the answer.
constexpr Milliseconds kLingerTime{1000};
// Out of descriptors, accept fails at once for as long as a peer is waiting.
constexpr Milliseconds kAcceptPause{100};

// What every connection uses.
struct Service {
  Handler handler;
  Limits limits;
  HostCheck host_check;
  asio::thread_pool workers{limits.threads};
};

Response call(const Service& service, const std::string& host, const std::string& target) {
  try {
    if (const auto refusal = service.host_check ? service.host_check(host) : std::nullopt) {
      return error_response(Status::kForbidden, *refusal);
    }
    return service.handler(target);
  } catch (const std::exception& error) {
    return error_response(Status::kServerError, error.what());
  }
}

// Lives on the loop's thread, for as long as an operation on its socket or timer is pending.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(tcp::socket socket, Service& service)
      : service_(service), socket_(std::move(socket)), timer_(socket_.get_executor()) {}

  void read() {
    parser_.emplace();
    parser_->header_limit(service_.limits.head_bytes);
    // No body is ever read, so its declared length is for on_head() to judge.
    parser_->body_limit(std::numeric_limits<std::uint64_t>::max());
    enter(Stage::kReading, service_.limits.read_time);
    wire::async_read_header(
        socket_, input_, *parser_,
        [self = shared_from_this()](error_code error, std::size_t) { self->on_head(error); });
  }

  void refuse(Status status, std::string_view cause) {
    keep_open_ = false;
    send(error_response(status, cause));
  }

  // Ends the connection, after its answer if one is under way.
  void wind_down() {
    keep_open_ = false;
    if (stage_ == Stage::kReading || stage_ == Stage::kLingering) close();
  }

 private:
  enum class Stage { kReading, kAnswering, kWriting, kLingering, kClosed };

  void enter(Stage stage, Milliseconds limit) {
    stage_ = stage;
    timer_.expires_after(limit);
    timer_.async_wait([self = shared_from_this(), step = ++step_](error_code) {
      if (step == self->step_) self->on_deadline();
    });
  }

  void on_deadline() {
    if (stage_ == Stage::kAnswering) {
      refuse(Status::kUnavailable, "the answer took too long: ask for less, or try again later");
    } else if (stage_ == Stage::kReading && parser_->got_some()) {
      error_code ignored;
      socket_.cancel(ignored);
      refuse(Status::kRequestTimeout, "the request took too long to arrive");
    } else {
      close();
    }
  }

  void on_head(error_code error) {
    if (stage_ != Stage::kReading) return;
    if (error == wire::error::header_limit) {
      return refuse(Status::kHeadTooLarge,
                    fmt::format("the request is longer than {} bytes", service_.limits.head_bytes));
    }
    if (error && !parser_->got_some()) return close();
    if (error) return refuse(Status::kBadRequest, "not an HTTP request: " + error.message());

    const auto& request = parser_->get();
    if (request.method() != wire::verb::get && request.method() != wire::verb::head) {
      return refuse(Status::kMethodNotAllowed, "this server is read-only: use GET or HEAD");
    }
    if (!parser_->is_done()) return refuse(Status::kContentTooLarge, "a request takes no body");
    if (request.count(wire::field::host) > 1) {
      return refuse(Status::kBadRequest, "a request takes one Host header");
    }
    keep_open_ = request.keep_alive();
    answer(std::string(request[wire::field::host]), std::string(request.target()));
  }

  void answer(const std::string& host, const std::string& target) {
    if (target.substr(0, target.find('?')) == "/healthz") {
      return send({Status::kOk, "text/plain; charset=utf-8", "ok\n"});
    }
    enter(Stage::kAnswering, service_.limits.answer_time);
    // Workers hold no share of the connection, so that it is destroyed on the loop's thread.
    asio::post(service_.workers, [weak = weak_from_this(), loop = socket_.get_executor(),
                                  &service = service_, host, target] {
      if (weak.expired()) return;
      asio::post(loop, [weak, response = call(service, host, target)]() mutable {
        const auto self = weak.lock();
        if (self && self->stage_ == Stage::kAnswering) self->send(std::move(response));
      });
    });
  }

  void send(Response response) {
    output_ = {};
    output_.result(static_cast<unsigned>(response.status));
    output_.keep_alive(keep_open_);
    output_.set(wire::field::content_type, response.content_type);
    output_.set(wire::field::cache_control, "no-store");
    output_.set("X-Content-Type-Options", "nosniff");
    if (response.status == Status::kMethodNotAllowed) output_.set(wire::field::allow, "GET, HEAD");
    if (response.status == Status::kUnavailable) output_.set(wire::field::retry_after, "5");
    for (const auto& [name, value] : response.headers) output_.set(name, value);
    output_.content_length(response.body.size());
    if (!parser_ || parser_->get().method() != wire::verb::head) {
      output_.body() = std::move(response.body);
    }
    enter(Stage::kWriting, service_.limits.write_time);
    wire::async_write(socket_, output_, [self = shared_from_this()](error_code error, std::size_t) {
      self->on_sent(error);
    });
  }

  void on_sent(error_code error) {
    std::string().swap(output_.body());
    if (error || stage_ == Stage::kClosed) return close();
    if (keep_open_) return read();
    socket_.shutdown(tcp::socket::shutdown_send, error);
    enter(Stage::kLingering, kLingerTime);
    discard_input();
  }

  void discard_input() {
    socket_.async_read_some(asio::buffer(discarded_),
                            [self = shared_from_this()](error_code error, std::size_t) {
                              if (error) return self->close();
                              self->discard_input();
                            });
  }

  void close() {
    stage_ = Stage::kClosed;
    ++step_;
    timer_.cancel();
    error_code ignored;
    socket_.close(ignored);
  }

  Service& service_;
  tcp::socket socket_;
  asio::steady_timer timer_;
  Stage stage_ = Stage::kReading;
  // Tells the present stage's deadline from one that was replaced.
  std::uint64_t step_ = 0;
  bool keep_open_ = false;
  boost::beast::flat_buffer input_;
  std::optional<wire::request_parser<wire::empty_body>> parser_;
  wire::response<wire::string_body> output_;
  std::array<char, 4096> discarded_{};
};

}  // namespace

class Server::Loop {
 public:
  Loop(const Address& address, Handler handler, const Limits& limits)
      : service_{std::move(handler), limits} {
    try {
      const auto ip = asio::ip::make_address(os::resolve(address.host).at(0));
      acceptor_ = tcp::acceptor(io_, {ip, address.port});
    } catch (const boost::system::system_error& error) {
      throw std::runtime_error(
          fmt::format("cannot listen on {}: {}", address.text(), error.code().message()));
    }
  }

  Address address() const {
    const tcp::endpoint local = acceptor_.local_endpoint();
    return {local.address().to_string(), local.port()};
  }

  void check_hosts(HostCheck check) { service_.host_check = std::move(check); }

  void run() {
    signals_.async_wait([this](error_code error, int) {
      if (!error) stop();
    });
    accept();
    io_.run();

    acceptor_.close();
    signals_.cancel();
    // From here on, a second signal ends the program at once.
    signals_.clear();
    for (const auto& weak : served_) {
      if (const auto connection = weak.lock()) connection->wind_down();
    }
    io_.restart();
    io_.run_for(service_.limits.stop_time);
    service_.workers.stop();
    service_.workers.join();
  }

  void stop() { io_.stop(); }

 private:
  void accept() {
    if (!acceptor_.is_open()) return;
    acceptor_.async_accept([this](error_code error, tcp::socket socket) {
      if (!acceptor_.is_open()) return;
      if (error) {
        pause_.expires_after(kAcceptPause);
        return pause_.async_wait([this](error_code) { accept(); });
      }
      admit(std::move(socket));
      accept();
    });
  }

  void admit(tcp::socket socket) {
    const std::size_t most = service_.limits.connections;
    for (auto* list : {&served_, &refused_}) {
      list->remove_if([](const auto& weak) { return weak.expired(); });
    }
    // A refusal costs a descriptor for a moment too, so past a second limit there is none.
    if (served_.size() >= most && refused_.size() >= most) return;
    error_code ignored;
    socket.set_option(tcp::no_delay(true), ignored);
    const auto connection = std::make_shared<Connection>(std::move(socket), service_);
    if (served_.size() < most) {
      served_.push_back(connection);
      return connection->read();
    }
    refused_.push_back(connection);
    connection->refuse(Status::kUnavailable, fmt::format("more than {} connections", most));
  }

  asio::io_context io_;
  Service service_;
  tcp::acceptor acceptor_{io_};
  asio::signal_set signals_{io_, SIGINT, SIGTERM};
  asio::steady_timer pause_{io_};
  std::list<std::weak_ptr<Connection>> served_;
  std::list<std::weak_ptr<Connection>> refused_;
};

Server::Server(const Address& address, Handler handler, const Limits& limits)
    : loop_(std::make_unique<Loop>(address, std::move(handler), limits)) {}

Server::~Server() = default;

Address Server::address() const { return loop_->address(); }
void Server::check_hosts(HostCheck check) { loop_->check_hosts(std::move(check)); }
void Server::run() { loop_->run(); }
void Server::stop() { loop_->stop(); }

}  // namespace clbench::http
