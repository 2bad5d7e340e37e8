// The labels that several benchmarks share.
#pragma once

#include <array>

#include "server/harness/bench.h"
#include "server/harness/checked.h"

namespace clbench {

inline constexpr std::array kDirections = {Direction::kToDevice, Direction::kToHost};
inline constexpr std::array kHostKinds = {HostKind::kPinned, HostKind::kPageable};

inline std::string name(Direction direction) {
  return direction == Direction::kToDevice ? "h2d" : "d2h";
}
inline std::string name(HostKind kind) { return kind == HostKind::kPinned ? "pinned" : "pageable"; }
inline std::string truth(bool value) { return value ? "true" : "false"; }

inline Labels sized(Bytes size, Labels labels = {}) {
  labels["size"] = std::to_string(size);
  return labels;
}

// One transfer between the host and the device.
struct Route {
  Direction direction;
  HostKind kind;
  Bytes size;

  Labels labels(Labels more = {}) const {
    more.insert({{"direction", name(direction)}, {"memory", name(kind)}});
    return sized(size, more);
  }
  CheckedCopy copy(Workspace& workspace) const { return {workspace, direction, kind, size}; }
  bool is(Direction wanted_direction, HostKind wanted_kind) const {
    return direction == wanted_direction && kind == wanted_kind;
  }
};

inline std::string headline_if(bool condition, const std::string& title) {
  return condition ? title : "";
}

// A trial that times one verified transfer, and returns what `figure_of` makes of the time.
template <typename FigureOf>
Trial timed_copy(Workspace& workspace, CheckedCopy copy, FigureOf figure_of) {
  return [copy = std::move(copy), queue = workspace.session().queue(), figure_of]() mutable {
    return std::vector<double>{figure_of(copy.time(queue))};
  };
}

}  // namespace clbench
