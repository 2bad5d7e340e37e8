#pragma once

#include "common/text/units.h"

namespace clbench::os {

// The processor time that this process has used, less the calling thread's.
Seconds cpu_time_of_other_threads();

}  // namespace clbench::os
