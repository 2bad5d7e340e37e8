#pragma once

#include <string>

namespace clbench::os {

// What `hostname --fqdn` prints, or else host_name(). May wait for a name server.
std::string full_host_name();

}  // namespace clbench::os
