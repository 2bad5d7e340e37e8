#include "client/cli/commands.h"

namespace clbench::cli {

void add_certs_commands(Command& /*root*/) {}

}  // namespace clbench::cli
