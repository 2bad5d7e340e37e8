// What a result may claim. Claims that cannot be judged become failures where a result comes in,
// so that every command treats them alike.
#pragma once

#include <map>
#include <string>

#include "clbench/v1/result.pb.h"

namespace clbench {

// The names behind numbers that no Status has, where they are known.
using StatusNames = std::map<int, std::string>;

// For any message with a `status`. A newer release's becomes STATUS_FAILED, and is named in the
// `error` or `reason`.
void fail_unknown_status(google::protobuf::Message& message, const StatusNames& names = {});

// Says whether the figure was a rate of zero or less, which nothing can have measured.
bool fail_impossible_rate(v1::Measurement& figure);

// Both, throughout. Returns how many rates were impossible.
std::size_t make_sound(v1::Host& host, const StatusNames& names = {});

}  // namespace clbench
