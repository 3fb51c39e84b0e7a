#pragma once

// All of Aunar's public API. What is in a namespace `detail` is no part of it, and may change in any release,
// but for the members that a public type has from there.
// It needs no library but `aunar::core`, until you call into `net/`, `sim/` or `store/`.

#include <aunar/causal/version_vector.hpp>
#include <aunar/document/document.hpp>
#include <aunar/document/draft.hpp>
#include <aunar/document/history.hpp>
#include <aunar/document/json_value.hpp>
#include <aunar/error.hpp>
#include <aunar/files/merge_file.hpp>
#include <aunar/lattice/difference.hpp>
#include <aunar/lattice/encoding.hpp>
#include <aunar/lattice/extremes.hpp>
#include <aunar/lattice/lattice.hpp>
#include <aunar/lattice/lattice_map.hpp>
#include <aunar/lattice/product.hpp>
#include <aunar/net/link.hpp>
#include <aunar/net/server.hpp>
#include <aunar/sim/shrink.hpp>
#include <aunar/sim/sim.hpp>
#include <aunar/store/store.hpp>
#include <aunar/sync/memory_storage.hpp>
#include <aunar/sync/peer_protocol.hpp>
#include <aunar/sync/state_gossip.hpp>
#include <aunar/types/counters.hpp>
#include <aunar/types/flags.hpp>
#include <aunar/types/or_map.hpp>
#include <aunar/types/registers.hpp>
#include <aunar/types/sets.hpp>
