#include "server/agent/supervisor.h"

#include <fmt/core.h>
#include <sys/wait.h>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <csignal>
#include <cstring>

#include "proto/support/text.h"
#include "server/agent/spawn.h"
#include "server/protocol/channel.h"

namespace clbench::agent {
namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;

constexpr auto kTick = 50ms;
// While a process is on its way out, since the next step waits for that.
constexpr auto kExitTick = 2ms;
// A driver that unpins many gigabytes needs a second or two.
constexpr auto kKillGrace = 5s;
constexpr std::size_t kTailBytes = 600;
constexpr std::size_t kPipeCapacity = 64 * kKiB;

// The reading end of a pipe, and what came through it.
class Inlet : public std::enable_shared_from_this<Inlet> {
 public:
  Inlet(asio::io_context& io, Descriptor descriptor, std::size_t keep)
      : stream_(io, descriptor.release()), keep_(keep) {}

  void listen() {
    stream_.async_wait(asio::posix::stream_descriptor::wait_read,
                       [self = shared_from_this()](const boost::system::error_code& error) {
                         if (!error) self->drain();
                         if (!error && self->is_open()) self->listen();
                       });
  }

  // One read, so that a process that never stops printing cannot hold the thread.
  void drain() {
    if (!is_open()) return;
    std::array<char, kPipeCapacity> block;
    const ssize_t count = ::read(stream_.native_handle(), block.data(), block.size());
    if (count == 0) close();
    if (count > 0) bytes.append(block.data(), count);
    if (bytes.size() > keep_) bytes.erase(0, bytes.size() - keep_);
  }

  void close() {
    boost::system::error_code ignored;
    std::ignore = stream_.close(ignored);
  }

  bool is_open() const { return stream_.is_open(); }

  std::string bytes;

 private:
  asio::posix::stream_descriptor stream_;
  std::size_t keep_;
};

std::string describe_exit(const siginfo_t& info) {
  if (info.si_code == CLD_EXITED) return fmt::format("exited with status {}", info.si_status);
  const char* const name = ::sigabbrev_np(info.si_status);
  if (name == nullptr) return fmt::format("was killed by signal {}", info.si_status);
  return fmt::format(
      "was killed by SIG{} ({})", name,
      info.si_status == SIGKILL ? "perhaps for lack of memory" : ::sigdescr_np(info.si_status));
}

// What the supervisor keeps of a child until it is reaped.
struct Record {
  Spawned process;
  std::string subject;
  std::shared_ptr<Inlet> events;
  std::shared_ptr<Inlet> output;
  std::optional<std::string> exit;
  std::optional<Clock::time_point> killed_at;

  // A process that its driver forked can keep the pipes open, so they do not tell of the end.
  bool reap() {
    siginfo_t info{};
    if (::waitid(P_PID, process.pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == 0) {
      return false;
    }
    // Until the leader is reaped, no other group can take its id.
    ::kill(-process.pid, SIGKILL);
    ::waitpid(process.pid, nullptr, WNOHANG);
    events->drain();
    output->drain();
    exit = describe_exit(info);
    return true;
  }
};

class PipedChild final : public Child {
 public:
  explicit PipedChild(std::shared_ptr<Record> record) : record_(std::move(record)) {}
  PipedChild(const PipedChild&) = delete;
  PipedChild& operator=(const PipedChild&) = delete;

  ~PipedChild() override {
    if (!record_->exit) ::kill(-record_->process.pid, SIGKILL);
    record_->killed_at = Clock::now();
    record_->events->close();
    record_->output->close();
  }

  pid_t pid() const override { return record_->process.pid; }
  void set_subject(const std::string& subject) override { record_->subject = subject; }

  void send(const google::protobuf::MessageLite& request) override {
    record_->output->bytes.clear();
    // If this fails the process has died or is stuck, which its exit or its deadline shows.
    write_all(record_->process.requests.get(), frame(request));
  }

  bool receive(google::protobuf::MessageLite& message) override {
    std::string& bytes = record_->events->bytes;
    FrameLength length = 0;
    if (garbled_ || bytes.size() < sizeof length) return false;
    std::memcpy(&length, bytes.data(), sizeof length);
    garbled_ = length > kMaxFrameBytes;
    if (garbled_ || bytes.size() < sizeof length + length) return false;
    garbled_ = !message.ParseFromArray(bytes.data() + sizeof length, static_cast<int>(length));
    bytes.erase(0, sizeof length + length);
    return !garbled_;
  }

  std::optional<std::string> fate() const override {
    return garbled_ ? "sent a garbled message" : record_->exit;
  }

  std::string call_in_progress() const override {
    CallName name{};
    if (::pread(record_->process.call_page.get(), name.data(), name.size() - 1, 0) <= 0) return "";
    return clean_text(name.data());
  }

  std::string output_tail() const override {
    record_->output->drain();
    const std::string& tail = record_->output->bytes;
    return (tail.size() == kTailBytes ? "…" : "") + clean_text(trim(tail));
  }

 private:
  std::shared_ptr<Record> record_;
  bool garbled_ = false;
};

}  // namespace

struct Supervisor::Loop {
  asio::io_context io{1};
  asio::executor_work_guard<asio::io_context::executor_type> work{io.get_executor()};
  std::vector<std::shared_ptr<Record>> living;

  void reap() {
    std::erase_if(living, [](const auto& record) { return record->reap(); });
  }
};

Supervisor::Supervisor(Strays& strays) : strays_(strays), loop_(std::make_unique<Loop>()) {}

Supervisor::~Supervisor() { collect(); }

std::unique_ptr<Child> Supervisor::start(const std::vector<std::string>& command,
                                         const std::string& subject) {
  const auto record = std::make_shared<Record>(Record{spawn(command), subject});
  Spawned& process = record->process;
  record->events = std::make_shared<Inlet>(loop_->io, std::move(process.events), std::string::npos);
  record->output = std::make_shared<Inlet>(loop_->io, std::move(process.output), kTailBytes);
  record->events->listen();
  record->output->listen();
  loop_->living.push_back(record);
  return std::make_unique<PipedChild>(record);
}

bool Supervisor::wait(const Condition& done, Clock::time_point deadline) {
  for (;;) {
    loop_->reap();
    if (done()) return true;
    const Clock::time_point now = Clock::now();
    if (now >= deadline) return false;
    const bool exiting = std::ranges::any_of(
        loop_->living, [](const auto& record) { return !record->events->is_open(); });
    loop_->io.run_one_until(std::min(deadline, now + (exiting ? kExitTick : kTick)));
  }
}

std::set<unsigned> Supervisor::pids() const {
  std::set<unsigned> pids;
  for (const auto& record : loop_->living) pids.insert(record->process.pid);
  return pids;
}

void Supervisor::collect() {
  wait([this] {
    std::erase_if(loop_->living, [this](const auto& record) {
      const bool stuck = record->killed_at && Clock::now() - *record->killed_at > kKillGrace;
      if (stuck) strays_.add(record->process.pid, record->subject);
      return stuck;
    });
    return std::ranges::none_of(loop_->living,
                                [](const auto& record) { return record->killed_at.has_value(); });
  });
}

}  // namespace clbench::agent
