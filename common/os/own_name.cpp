#include "common/os/own_name.h"

#include <netdb.h>

#include <memory>

#include "common/os/system.h"

namespace clbench::os {

std::string full_host_name() {
  std::string name = host_name();
  const addrinfo hints{.ai_flags = AI_CANONNAME};
  addrinfo* found = nullptr;
  if (::getaddrinfo(name.c_str(), nullptr, &hints, &found) != 0) return name;
  const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> owner(found, &::freeaddrinfo);
  if (found->ai_canonname != nullptr) name = found->ai_canonname;
  return name;
}

}  // namespace clbench::os
