#pragma once

// What the document's workloads share. `bench/peers` repeats these steps, and the workloads' edits, for other
// libraries: change both together. Like those, Aunar edits through a handle, and builds a delta only to send it.

#include "documents.hpp"

#include <zstd.h>

namespace aunar::bench {

/// How much memory may grow between the first tenth of a workload and its end, and still be called flat.
inline constexpr double flat_memory = 1.1;

/// Reports the time to save, the time to load and `read`, which counts any work that loading puts off, the peak
/// memory so far, and the sizes. Returns the loaded replica.
inline Document save_and_load(const Document& document, FunctionRef<bool(const Document&)> read, const Memory& memory,
                              Target size = {}) {
  Bytes saved;
  report("save_seconds", cpu_seconds([&] { saved = document.save(); }));
  report("saved_bytes", size_of(saved), size);

  Document loaded;
  const auto load = [&] {
    loaded = Document::load(saved);
    check(read(loaded), "the loaded replica has what is read from it");
  };
  report("load_seconds", cpu_seconds(load));
  report("peak_memory_bytes", memory.peak());

  Bytes packed(ZSTD_compressBound(saved.size()));
  packed.resize(ZSTD_compress(packed.data(), packed.size(), saved.data(), saved.size(), ZSTD_CLEVEL_DEFAULT));
  report("saved_zstd_bytes", size_of(packed));
  report("saved_shallow_bytes", size_of(saved));  // It has no history to cut.
  return loaded;
}

/// The same, reading the one value at `probe`.
inline Document save_and_load(const Document& document, std::string_view probe, const Memory& memory,
                              Target size = {}) {
  return save_and_load(document, [&](const Document& loaded) { return loaded.get(probe).size() == 1; }, memory, size);
}

/// Calls `edit` with 0 up to `count`. Reports the time, the memory that is held at the end, and its growth since the
/// first tenth.
template <class Edit>
void time_edits(std::size_t count, const Memory& memory, Target growth, Edit&& edit) {
  const auto edit_range = [&](std::size_t from, std::size_t to) {
    return cpu_seconds([&] {
      for (std::size_t i = from; i < to; ++i) edit(i);
    });
  };
  double time = edit_range(0, count / 10);
  const double early = memory.held();
  time += edit_range(count / 10, count);
  const double late = memory.held();
  report("write_seconds", time);
  report("memory_bytes", late);
  report("memory_growth_ratio", late / early, growth);
}

/// Checks a document that has a long history and should now hold `expected`: it saves no larger than its JSON, and
/// `old`, a replica from before that history, still merges with it and keeps an edit of its own.
inline void check_history_left_no_trace(Document& document, Document& old, Json expected, const Memory& memory) {
  const auto json_size = static_cast<double>(expected.dump().size());
  report("json_bytes", json_size);
  const Document loaded = save_and_load(document, "/" + expected.begin().key(), memory, at_most(json_size));
  check(content(loaded) == expected, "the loaded replica has the last writes");

  set(old, "/away", true);
  expected["away"] = true;
  const auto meet = [&] {
    document.merge(old.state());
    old.merge(document.difference(old.version()));
  };
  report("old_replica_merge_seconds", cpu_seconds(meet));
  check(content(document) == expected && content(old) == expected, "an old replica merges and revives nothing");
}

}  // namespace aunar::bench
