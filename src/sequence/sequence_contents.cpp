// The calls of `Sequence` that keep what its runs hold. New content goes to the end of one buffer, and the gaps that
// deletions leave are closed when that has to grow, or is mostly gaps.

#include <aunar/error.hpp>

#include <limits>
#include <new>

#include "sequence/sequence.hpp"

namespace aunar::detail {
namespace {

// This passes over every twig, which so many bytes of spare room for each run repay.
constexpr std::size_t runs_for_a_spare_byte = 8;

}  // namespace

void Sequence::refuse_size() { throw Error(ErrorCode::limit, "a text is larger than the limit of 4 GiB"); }

void Sequence::repack(std::size_t spare) {
  std::size_t held = 0;
  order_.each_live([&](const Run& run) { held += run.has_content() ? run.content_size() : 0; });
  constexpr std::size_t most = std::numeric_limits<std::uint32_t>::max();
  if (spare > most - held) refuse_size();
  std::string packed;
  packed.reserve(held + spare + std::min(held + (run_count_ / runs_for_a_spare_byte), most - held - spare));
  order_.each_live([&](Run& run) {
    if (!run.has_content()) return;
    packed.append(bytes, std::exchange(run.low_, static_cast<std::uint32_t>(packed.size())), run.content_size());
  });
  bytes.swap(packed);
}

void Sequence::shrink_contents() noexcept {
  constexpr std::size_t most_kept = 1024;
  if (!is_text_ || bytes.capacity() / 4 <= extent().utf8 + (run_count_ / runs_for_a_spare_byte) + most_kept) return;
  try {
    repack(0);
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the gaps can stay.
  }
}

/// Makes a run hold what these items do. It cannot fail if room for their content was reserved.
void Sequence::put_content(Run& run, const ItemsView& items) {
  const std::size_t offset = bytes.size();
  if (items.element) {
    bytes.append(reinterpret_cast<const char*>(&items.element), sizeof(Dot));
    run.hold(Run::moved_element, offset, {1, sizeof(Dot), 1});
  } else if (const std::uint64_t count = items.dots.length; items.text.empty()) {
    run.hold_nothing(count, items.hollow);
  } else {
    bytes += items.text;
    run.hold(Run::characters, offset, items.text.size() > count ? Extent::of(items.text) : Extent{count, count, count});
  }
}

void Sequence::extend(Run& run, std::uint64_t count, std::string_view text) {
  const Extent added = text.size() > count ? Extent::of(text) : Extent{count, count, count};
  if (text.empty()) {
    run.hold_nothing(run.length() + count, run.hollow());
  } else {
    const std::size_t size = run.content_size();
    reserve_content(size + text.size());
    if (run.low_ + size != bytes.size())
      bytes.append(bytes, std::exchange(run.low_, static_cast<std::uint32_t>(bytes.size())), size);
    text.size() == 1 ? bytes += text.front() : bytes += text;
    run.high_ += static_cast<std::uint32_t>(count << Run::extra_bits | (added.utf8 - count));
    if (added.utf16 != count) run.astral_ = true;
  }
  if (!run.shown()) return;
  note_change(run);
  order_.grow_by(run, added);
}

/// Extends a run by the items of the one that stands next, which is about to go.
void Sequence::join_contents(Run& run, const Run& tail) {
  // Both texts may move.
  if (run.has_content()) reserve_content(run.content_size() + tail.content_size());
  extend(run, tail.length(), tail.text());
}

}  // namespace aunar::detail
