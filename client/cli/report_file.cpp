#include "client/cli/report_file.h"

#include <algorithm>
#include <array>

#include "client/cli/invocation.h"
#include "common/model/findings.h"
#include "common/model/json.h"
#include "common/model/soundness.h"
#include "common/model/version.h"
#include "common/os/files.h"
#include "common/text/text.h"

namespace clbench::cli {
namespace {

using namespace std::string_view_literals;

// A default run of 1,000 devices, indented, takes about a third of this.
constexpr std::uint64_t kMaxReportBytes = kGiB;
// Many times a thorough run of sixteen devices.
constexpr std::uint64_t kMaxHostBytes = 256 * kMiB;
constexpr std::size_t kMaxReportHosts = 100'000;
// Far past any Status.
constexpr int kFirstForeignStatus = 1'000'000;
constexpr std::size_t kSignatureBytes = 8;

constexpr auto kSignatures = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"\x1F\x8B", "is compressed with gzip"},
    {"\xFD\x37zXZ", "is compressed with xz"},
    {"\x28\xB5\x2F\xFD", "is compressed with zstd"},
    {"BZh", "is compressed with bzip2"},
    {"PK\x03\x04", "is a zip archive"},
    {"SQLite f", "is a database, such as --db takes"},
    {"\xFF\xFE\0\0"sv, "is in UTF-32"},
    {"\xFF\xFE", "is in UTF-16"},
    {"\xFE\xFF", "is in UTF-16"},
    {"{\0"sv, "is in UTF-16"},
    {"\0{"sv, "is in UTF-16"},
});

[[noreturn]] void refuse_form(std::string_view what) {
  throw UsageError("it " + std::string(what) + ", but a report must be plain UTF-8 JSON");
}

void require_within(std::uint64_t bytes, std::uint64_t limit, const char* what) {
  if (bytes > limit)
    throw UsageError(std::string(what) + " is larger than the limit of " + format_size(limit));
}

// Finds where each host starts and ends, and leaves all other judgement of the syntax to protobuf.
class HostSplitter {
 public:
  explicit HostSplitter(std::function<void(v1::Host&)> take) : take_(std::move(take)) {}

  void feed(std::string_view text) {
    for (const char letter : text) quote_ != 0 ? feed_quoted(letter) : feed_unquoted(letter);
    require_within(piece().size(), kMaxHostBytes, "one host");
  }

  v1::Report finish() {
    if (rest_.empty()) refuse_form("is empty");
    if (depth_ > 0) throw UsageError("not valid JSON: it breaks off before its end");
    v1::Report report;
    from_json(rest_, report);
    // Any others were written in a way that only protobuf understands.
    for (int i = static_cast<int>(hosts_); i < report.hosts_size(); ++i)
      give(*report.mutable_hosts(i));
    report.clear_hosts();
    return report;
  }

  std::size_t impossible_rates() const { return impossible_rates_; }

 private:
  std::string& piece() { return host_.empty() ? rest_ : host_; }

  void feed_unquoted(char letter) {
    std::string& text = piece();
    if (letter == ' ' || letter == '\n' || letter == '\r' || letter == '\t') {
      if (!text.empty() && text.back() != ' ') text += ' ';
      return;
    }
    if (rest_.empty() && letter != '{') refuse_form("does not start with '{'");
    if (letter == '{' && depth_ == 2 && in_hosts_) {
      host_ += letter;
    } else {
      text += letter;
    }
    if (letter == '"' || letter == '\'') {
      quote_ = letter;
      string_start_ = text.size();
    } else if (letter == '{' || letter == '[') {
      open(letter);
    } else if (letter == '}' || letter == ']') {
      close();
    }
    if (letter != quote_) after_colon_ = letter == ':';
  }

  void feed_quoted(char letter) {
    if (letter == quote_ && !escaped_) return end_string();
    piece() += letter;
    escaped_ = letter == '\\' && !escaped_;
  }

  void open(char bracket) {
    if (++depth_ == 2) in_hosts_ = bracket == '[' && key_ == "hosts";
    in_map_ = key_ == "labels" || key_ == "details" || key_.starts_with("opencl");
  }

  void close() {
    in_map_ = false;
    if (--depth_ != 2 || host_.empty()) return;
    if (++hosts_ > kMaxReportHosts)
      throw UsageError("it has more than the limit of " + counted(kMaxReportHosts, "host"));
    v1::Host host;
    from_json(host_, host);
    host_.clear();
    rest_ += "{}";
    give(host);
  }

  void end_string() {
    std::string& text = piece();
    const std::string_view content = std::string_view(text).substr(string_start_);
    const char quote = std::exchange(quote_, 0);
    if (!after_colon_) key_ = content;
    if (after_colon_ && key_ == "status" && !in_map_ && is_foreign_status(content)) {
      // Protobuf would read an unknown name as no status at all, but it keeps an unknown number.
      const int number = kFirstForeignStatus + static_cast<int>(statuses_.size());
      statuses_[number] = content;
      text.replace(string_start_ - 1, std::string::npos, std::to_string(number));
    } else {
      text += quote;
    }
  }

  static bool is_foreign_status(std::string_view name) {
    v1::Status known = v1::STATUS_UNSPECIFIED;
    return name.starts_with("STATUS_") && !v1::Status_Parse(std::string(name), &known);
  }

  void give(v1::Host& host) {
    impossible_rates_ += make_sound(host, statuses_);
    fill_in_audiences(host);
    take_(host);
  }

  std::function<void(v1::Host&)> take_;
  // The report with `{}` for each host, and the host in hand.
  std::string rest_;
  std::string host_;
  std::size_t hosts_ = 0;
  std::size_t impossible_rates_ = 0;
  StatusNames statuses_;

  std::int64_t depth_ = 0;
  std::string key_;
  std::size_t string_start_ = 0;
  char quote_ = 0;
  bool escaped_ = false;
  bool after_colon_ = false;
  bool in_hosts_ = false;
  bool in_map_ = false;
};

void feed_file(const os::Descriptor& file, const fs::path& path, HostSplitter& splitter) {
  std::error_code no_size;
  const std::uint64_t size = fs::file_size(path, no_size);
  if (!no_size) require_within(size, kMaxReportBytes, "it");
  std::string block;
  const auto read_more = [&] {
    if (os::read_some(file.get(), block)) return true;
    if (os::last_error()) throw UsageError("it cannot be read: " + os::last_error().message());
    return false;
  };
  bool more = true;
  while (more && block.size() < kSignatureBytes) more = read_more();
  for (const auto& [signature, what] : kSignatures) {
    if (block.starts_with(signature)) refuse_form(what);
  }
  if (block.starts_with(kByteOrderMark)) block.erase(0, kByteOrderMark.size());
  for (std::uint64_t total = 0;; more = read_more()) {
    require_within(total += block.size(), kMaxReportBytes, "it");
    splitter.feed(block);
    block.clear();
    if (!more) return;
  }
}

}  // namespace

v1::Report read_report_file(const std::string& name, const std::function<void(v1::Host&)>& take) {
  const fs::path path = name == "-" ? "/dev/stdin" : name;
  const os::Descriptor file = os::open_to_read(path);
  if (!file) throw UsageError("cannot read " + path.string() + ": " + os::last_error().message());
  bool has_hosts = false;
  HostSplitter splitter([&](v1::Host& host) {
    has_hosts = true;
    take(host);
  });
  v1::Report report = about_option(name, [&] {
    feed_file(file, path, splitter);
    return splitter.finish();
  });
  if (report.schema_version() == 0) {
    throw UsageError(name + " is not a report of `run --format json`: it has no schema_version");
  }
  if (report.schema_version() > kSchemaVersion) {
    throw UsageError(name + " has schema version " + std::to_string(report.schema_version()) +
                     ", which needs a newer clbench-client");
  }
  if (!has_hosts) throw UsageError(name + " holds no hosts");
  if (splitter.impossible_rates() > 0) {
    warn(name + " has " + counted(splitter.impossible_rates(), "rate") +
         " of zero or less, taken as failed");
  }
  return report;
}

}  // namespace clbench::cli
