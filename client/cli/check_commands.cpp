#include "client/cli/commands.h"

namespace clbench::cli {

void add_check_commands(Command& /*root*/) {}

}  // namespace clbench::cli
