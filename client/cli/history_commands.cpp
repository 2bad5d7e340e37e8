#include "client/cli/commands.h"

namespace clbench::cli {

void add_history_commands(Command& /*root*/) {}

}  // namespace clbench::cli
