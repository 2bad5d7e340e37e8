// Other programs' lists of machines, in which most words would pass for hosts.
#pragma once

#include <string>
#include <vector>

namespace clbench {

// Takes a file's lines without their comments. Throws Mistake, with what the file seems to be and
// how to write it.
void refuse_foreign_list(const std::vector<std::string>& lines);
// The same for Ansible's [group] sections, which would pass for TOML.
void refuse_ansible_groups(const std::vector<std::string>& lines);

}  // namespace clbench
