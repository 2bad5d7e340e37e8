#include "client/cli/commands.h"

namespace clbench::cli {

void add_query_commands(Command& /*root*/) {}

}  // namespace clbench::cli
