#include "client/cli/commands.h"

namespace clbench::cli {

void add_compare_commands(Command& /*root*/) {}

}  // namespace clbench::cli
