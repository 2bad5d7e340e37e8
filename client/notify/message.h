// A notice as each kind of target takes it. Text from hosts stays text.
#pragma once

#include <string>

#include "clbench/v1/alert.pb.h"

namespace clbench::notify {

// For a webhook or a program. Its `text` is short, and can mention nobody in Slack or Mattermost.
std::string notice_json(v1::Notice notice);

// With headers, for sendmail.
std::string notice_mail(const v1::Notice& notice, const std::string& address);

}  // namespace clbench::notify
