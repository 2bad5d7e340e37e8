// Devices that have left their hosts stay on the page, with their last results.
#pragma once

#include "clbench/v1/alert.pb.h"
#include "client/history/store.h"

namespace clbench::html {

// `report` is what Store::latest gave for `filter`. Adds the devices that the check knows and that
// their hosts no longer list.
void add_removed_devices(const history::Store& store, const history::Filter& filter,
                         const v1::CheckReport& check, v1::Report& report);

// Whether it was added so.
bool is_removed(const v1::Device& device);

}  // namespace clbench::html
