#pragma once

// What the document's workloads share.

#include "bench.hpp"

#include <aunar/document/document.hpp>

#include <zstd.h>

#include <string>
#include <vector>

namespace aunar::bench {

/// How many times its cost in a small document an edit may take in a large one. A logarithm and the processor's
/// caches account for that much.
inline constexpr double flat_time = 3;
/// How much memory may grow between the first tenth of a workload and its end, and still be called flat.
inline constexpr double flat_memory = 1.1;

inline double size_of(const Bytes& bytes) { return static_cast<double>(bytes.size()); }

inline Json content(const Document& document) { return document.to_json("", OnConflict::fail); }

/// `/key0`, `/key1` and so on, made ahead so that making them is not timed.
inline std::vector<std::string> key_paths(std::size_t count) {
  std::vector<std::string> paths;
  paths.reserve(count);
  for (std::size_t i = 0; i < count; ++i) paths.push_back("/key" + std::to_string(i));
  return paths;
}

inline Delta set(Document& document, std::string_view path, Json value) {
  return document.change([&](Transaction& tx) { tx.set(path, std::move(value)); });
}

/// Reports the time to save, the size as saved and after zstd, and the time to load and read `probe`, which counts
/// any work that loading puts off. Returns the loaded replica.
inline Document save_and_load(const Document& document, std::string_view probe, Target size = {},
                              const std::string& prefix = "") {
  Bytes saved;
  report(prefix + "save_seconds", seconds([&] { saved = document.save(); }));
  report(prefix + "saved_bytes", size_of(saved), size);
  Bytes packed(ZSTD_compressBound(saved.size()));
  packed.resize(ZSTD_compress(packed.data(), packed.size(), saved.data(), saved.size(), ZSTD_CLEVEL_DEFAULT));
  report(prefix + "saved_zstd_bytes", size_of(packed));

  Document loaded;
  const auto load = [&] {
    loaded = Document::load(saved);
    check(loaded.get(probe).size() == 1, "the loaded replica has one value at the probe");
  };
  report(prefix + "load_seconds", seconds(load));
  return loaded;
}

/// Calls `edit` with 0 up to `count`. Reports the time, the memory that is held at the end, and its growth since the
/// first tenth.
template <class Edit>
void time_edits(std::size_t count, Target growth, Edit&& edit) {
  const auto edit_range = [&](std::size_t from, std::size_t to) {
    return seconds([&] {
      for (std::size_t i = from; i < to; ++i) edit(i);
    });
  };
  const double before = heap_bytes();
  double time = edit_range(0, count / 10);
  const double early = heap_bytes() - before;
  time += edit_range(count / 10, count);
  const double late = heap_bytes() - before;
  report("write_seconds", time);
  report("memory_bytes", late);
  report("memory_growth_ratio", late / early, growth);
}

/// Checks a document that has a long history and should now hold `expected`: it saves no larger than its JSON, and
/// `old`, a replica from before that history, still merges with it and keeps an edit of its own.
inline void check_history_left_no_trace(Document& document, Document& old, Json expected) {
  const auto json_size = static_cast<double>(expected.dump().size());
  report("json_bytes", json_size);
  const Document loaded = save_and_load(document, "/" + expected.begin().key(), at_most(json_size));
  check(content(loaded) == expected, "the loaded replica has the last writes");

  set(old, "/away", true);
  expected["away"] = true;
  const auto meet = [&] {
    document.merge(old.state());
    old.merge(document.difference(old.version()));
  };
  report("old_replica_merge_seconds", seconds(meet));
  check(content(document) == expected && content(old) == expected, "an old replica merges and revives nothing");
}

}  // namespace aunar::bench
