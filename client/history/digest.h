#pragma once

#include <cstdint>
#include <string_view>

namespace clbench::history {

// FNV-1a. Its results are stored and shown, so it cannot be std::hash, which may change.
constexpr std::uint64_t digest(std::string_view bytes) {
  constexpr std::uint64_t kBasis = 0xcbf29ce484222325;
  constexpr std::uint64_t kPrime = 0x100000001b3;
  std::uint64_t hash = kBasis;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * kPrime;
  return hash;
}

}  // namespace clbench::history
