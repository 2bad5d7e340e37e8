#pragma once

#include "common/text/units.h"

namespace clbench {

// Waits until this process's other threads have stopped using a processor, or for `most`. Says
// whether they did stop. It stays awake, since a thread that has slept runs slower for a while.
bool wait_for_quiet(Seconds most);

}  // namespace clbench
