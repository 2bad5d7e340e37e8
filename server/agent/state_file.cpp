#include "server/agent/state_file.h"

#include "common/os/files.h"
#include "common/text/errors.h"
#include "common/text/text.h"
#include "common/transport/digest.h"
#include "server/protocol/frames.h"

namespace clbench::agent {
namespace {

using Condition = StateFile::Condition;

constexpr std::uint64_t kMaxBytes = kGiB;
constexpr std::size_t kLengthBytes = 4;
constexpr std::size_t kChecksumDigits = 16;
constexpr auto kNone = std::string_view::npos;
// Starts the first message, so that a file which has lost its checksum does not pass for one that
// never had it. To protobuf it is the unknown field 2047.
constexpr std::string_view kPromise = "\xF8\x7F\x01";
// As the length of a frame, the start of either is far over the limit.
constexpr std::string_view kSpareMark = "clbench-spare ";
constexpr std::string_view kEndMark = "clbench-end ";

std::string checksum(std::string_view bytes) { return sha256(bytes).substr(0, kChecksumDigits); }

std::string last_line(std::string_view header, std::string_view body) {
  return std::string(kEndMark) + checksum(std::string(header).append(body)) + "\n";
}

bool is_sealed(std::string_view header, std::string_view body) {
  const std::size_t end = body.rfind(kEndMark);
  return end != kNone && body.substr(end) == last_line(header, body.substr(0, end));
}

bool is_later_version(std::string_view line, std::string_view header) {
  const std::size_t name = header.rfind(' ') + 1;
  return line.starts_with(header.substr(0, name)) &&
         parse_number<unsigned>(line.substr(name)) > parse_number<unsigned>(header.substr(name));
}

std::vector<std::string> sound_spares(std::string_view body) {
  std::vector<std::string> spares;
  for (std::size_t at = body.find(kSpareMark); at != kNone;) {
    at += kSpareMark.size();
    const std::size_t next = body.find(kSpareMark, at);
    const std::string_view record = body.substr(at, next - at);
    at = next;
    if (record.size() < kChecksumDigits) continue;
    FrameReader reader{.input = std::string(record.substr(kChecksumDigits))};
    auto spare = reader.take();
    if (spare && record.starts_with(checksum(*spare))) spares.push_back(std::move(*spare));
  }
  return spares;
}

StateFile parse(std::string_view content, std::string_view header) {
  const std::string_view line = content.substr(0, content.find('\n'));
  const std::string_view body = content.substr(std::min(header.size() + 1, content.size()));
  // A flipped bit can raise the version too, but then the checksum fits this one.
  const bool sealed = is_sealed(header, body);
  if (!sealed && is_later_version(line, header)) return {Condition::kNewer};

  FrameReader reader{.input = std::string(body)};
  std::vector<std::string> messages;
  while (auto message = reader.take()) messages.push_back(std::move(*message));
  const bool promised = !messages.empty() && messages.front().starts_with(kPromise);
  if (promised) messages.front().erase(0, kPromise.size());
  if (line == header && !messages.empty() && (promised ? sealed : reader.input.empty()))
    return {Condition::kIntact, std::move(messages)};

  StateFile damaged{.condition = Condition::kDamaged, .spares = sound_spares(body)};
  // Where the end is missing, that explains the checksum, and what came before it is believed.
  const bool cut = line == header && (promised || messages.empty()) && body.find(kEndMark) == kNone;
  if (cut && body.size() > kLengthBytes)
    damaged.stump = messages.empty() ? body.substr(kLengthBytes) : messages.front();
  return damaged;
}

}  // namespace

StateFile read_state_file(const fs::path& path, std::string_view header) try {
  return os::is_present(path) ? parse(os::read_file(path, kMaxBytes), header) : StateFile();
} catch (const UsageError&) {
  return {Condition::kDamaged};
}

void write_state_file(const fs::path& path, std::string_view header,
                      const std::vector<std::string>& messages,
                      const std::vector<std::string>& spares) {
  std::string body;
  for (const std::string& message : messages)
    body += frame(body.empty() ? std::string(kPromise) + message : message);
  for (const std::string& spare : spares)
    body += std::string(kSpareMark) + checksum(spare) + frame(spare);
  fs::create_directories(path.parent_path());
  os::replace_file(path, std::string(header) + "\n" + body + last_line(header, body));
}

}  // namespace clbench::agent
