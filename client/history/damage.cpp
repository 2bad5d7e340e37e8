#include "client/history/damage.h"

#include <fmt/format.h>
#include <zlib.h>

#include <mutex>
#include <set>

#include "common/os/descriptor.h"
#include "common/text/text.h"

namespace clbench::history {
namespace {

// No message, figure or interval starts so. With one bit flipped, it still starts none of them.
constexpr std::string_view kSealMark = "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF";
constexpr std::size_t kChecksumBytes = 4;
constexpr std::size_t kMostWarnings = 20;

std::string checksum(std::string_view bytes) {
  const auto sum = ::crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  std::string digits(kChecksumBytes, '\0');
  for (std::size_t i = 0; i < digits.size(); ++i) digits[i] = static_cast<char>(sum >> (8 * i));
  return digits;
}

}  // namespace

void require_intact(bool intact) {
  if (!intact) throw Damaged("the history is damaged: a stored record cannot be read");
}

std::string seal(std::string_view bytes) {
  return std::string(kSealMark).append(checksum(bytes)).append(bytes);
}

std::string_view unseal(std::string_view stored) {
  if (!stored.starts_with(kSealMark)) return stored;
  stored.remove_prefix(kSealMark.size());
  require_intact(stored.size() >= kChecksumBytes);
  const std::string_view bytes = stored.substr(kChecksumBytes);
  require_intact(stored.starts_with(checksum(bytes)));
  return bytes;
}

void report_damage(const Database& database, const std::string& what) {
  static std::mutex mutex;
  static std::set<std::string> told;
  std::string line = fmt::format("the history {} is damaged: {}", database.path().string(), what);
  const std::scoped_lock lock(mutex);
  if (told.size() > kMostWarnings || !told.insert(line).second) return;
  if (told.size() > kMostWarnings) line = "the history has more damage, which is not listed";
  os::write_all(os::kStderr, "clbench-client: " + clean_text(line) + "\n");
}

void report_damaged_result(Database& database, RowId result) {
  const auto name = if_intact([&] {
    Rows row = database.query(
        "SELECT benchmark, hosts.name, devices.name, runs.name FROM results "
        "JOIN devices ON devices.id = device JOIN hosts ON hosts.id = host "
        "JOIN runs ON runs.id = run WHERE results.id = ?",
        result);
    require_intact(row.next());
    return fmt::format("{} of {} {} in run {}", row.bytes(0), row.bytes(1), row.bytes(2),
                       row.bytes(3));
  });
  report_damage(database, name.value_or("a result") + " is left out");
}

}  // namespace clbench::history
