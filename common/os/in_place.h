// Using a file where it lies, with no new copy and no name.
#pragma once

#include <filesystem>
#include <functional>

#include "common/os/descriptor.h"

namespace clbench::os {

// False on a file system such as Btrfs or ZFS, where even overwriting needs free space.
bool overwrites_in_place(const std::filesystem::path& path);

// Signals to this thread wait until `work` is done.
void without_interruption(const std::function<void()>& work);

// Names a file, even a socket, for as long as the descriptor is open, and whatever becomes of the
// file's own name. No descriptor on failure.
Descriptor hold(const std::filesystem::path& path);
std::filesystem::path path_of(const Descriptor& held);

}  // namespace clbench::os
