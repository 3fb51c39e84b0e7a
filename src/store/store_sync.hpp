#pragma once

#include <aunar/store/store.hpp>

namespace aunar::detail {

/// `Store::sync`, which calls `meanwhile` between its steps, with neither store held.
StoreSync sync_stores(const Store& store, const Store& other, const Selection& selection, bool verify,
                      FunctionRef<void()> meanwhile);

}  // namespace aunar::detail
