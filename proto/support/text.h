#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clbench {

// Makes foreign text one line of valid UTF-8 that cannot steer a terminal: white space becomes a
// space; invalid bytes, control characters and direction overrides become U+FFFD.
std::string clean_text(std::string_view text);

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);

// Keeps empty pieces, so "a,,b" gives three.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& pieces, std::string_view separator);

// The candidate that `word` is most likely a typing mistake for, if any is close.
std::optional<std::string> closest_word(std::string_view word,
                                        const std::vector<std::string>& candidates);

}  // namespace clbench
