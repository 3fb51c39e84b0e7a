#pragma once

#include <aunar/sync/bundle.hpp>

#include "store/live/engine.hpp"

namespace aunar::detail {

/// Adds the versions of the next few selected documents after the last in `summary`, and says whether there may be
/// more. One that is damaged gets an empty version. It decodes outside its own short transaction.
/// It adds those with unsent changes to `unsent`, if that is given.
bool add_versions(Engine& engine, const Selection& selection, Summary& summary,
                  std::vector<std::string>* unsent = nullptr);

}  // namespace aunar::detail
