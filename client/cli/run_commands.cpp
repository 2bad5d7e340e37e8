#include "client/cli/commands.h"

namespace clbench::cli {

void add_run_commands(Command& /*root*/) {}

}  // namespace clbench::cli
