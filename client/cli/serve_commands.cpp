#include "client/cli/commands.h"

namespace clbench::cli {

void add_serve_commands(Command& /*root*/) {}

}  // namespace clbench::cli
