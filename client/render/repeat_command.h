// The command that measures a finding again.
#pragma once

#include <string>

#include "client/render/findings.h"

namespace clbench::render {

// To be run on the host itself, where it needs no agent, address or certificate. It keeps the
// options that shaped the measurement, and narrows it to the finding's variant.
std::string repeat_command(const v1::Report& report, const Column& column,
                           const Sighting& sighting);

}  // namespace clbench::render
