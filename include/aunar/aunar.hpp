#pragma once

// All of Aunar's public API.

#include <aunar/document/document.hpp>
#include <aunar/error.hpp>
#include <aunar/lattice/lattice.hpp>
#include <aunar/net/link.hpp>
#include <aunar/net/server.hpp>
#include <aunar/store/store.hpp>
#include <aunar/sync/memory_storage.hpp>
#include <aunar/sync/peer_protocol.hpp>
#include <aunar/sync/state_gossip.hpp>
