#include "store/file/seeds.hpp"

#include <algorithm>

#include "store/file/checksum.hpp"
#include "store/file/records.hpp"

namespace aunar::detail {
namespace {

constexpr std::string_view seeds_key = "aunar.seeds";
// Each costs a hash for every merge. The writes of an older one read as someone else's.
constexpr std::size_t most_seeds = 64;
constexpr Writer author_bits = UINT32_MAX;
// There is a record for each document that was ever evicted, and one for all of them.
constexpr std::string_view eviction_prefix = "aunar.evicted.";
constexpr std::string_view all_evictions_key = "aunar.evictions";

struct Evictions {
  /// Of the last one, in the log.
  std::uint64_t position = 0;
  std::uint64_t count = 0;
};

std::string eviction_key(std::string_view document) { return std::string(eviction_prefix).append(document); }

Evictions read_evictions(StoreFile& file, std::string_view key) {
  const Bytes bytes = peek_record(file, key);
  ByteReader in(bytes);
  return bytes.empty() ? Evictions() : Evictions{in.varint(), in.varint()};
}

}  // namespace

Writer derive_writer(std::uint64_t seed, std::string_view document, std::string_view author) {
  const Writer nameless = checksum(as_bytes(document), seed);
  return author.empty() ? nameless : nameless ^ ((checksum(as_bytes(author), nameless) % author_bits) + 1);
}

bool is_derived(Writer writer, std::uint64_t seed, std::string_view document) {
  return (writer ^ derive_writer(seed, document, {})) <= author_bits;
}

void write_as(Document& document, std::string_view author, Writer writer) {
  if (document.writer() != writer) document.set_author(author);
  write_as(document, writer);
}

const std::vector<std::uint64_t>& Seeds::earlier() {
  if (records_ == file_.row().records) return earlier_;
  const Bytes bytes = peek_record(file_, seeds_key);
  std::vector<std::uint64_t> seeds;
  for (ByteReader in(bytes); !in.done();) seeds.push_back(in.fixed64());
  earlier_ = std::move(seeds);
  records_ = file_.row().records;
  return earlier_;
}

void Seeds::save(const std::vector<std::uint64_t>& seeds) {
  ByteWriter out;
  for (const std::uint64_t seed : std::span(seeds).last(std::min(seeds.size(), most_seeds))) out.fixed64(seed);
  write_record(file_, seeds_key, out.view());
}

std::uint64_t Seeds::generation(std::string_view document) {
  return last_eviction({}) == 0 ? 0 : read_evictions(file_, eviction_key(document)).count;
}

void Seeds::count_eviction(std::string_view document) {
  file_.fit_format(true);
  for (const std::string& key : {eviction_key(document), std::string(all_evictions_key)}) {
    ByteWriter out;
    out.varint(file_.row().log_end);
    out.varint(read_evictions(file_, key).count + 1);
    write_record(file_, key, out.view());
  }
}

std::uint64_t Seeds::last_eviction(const Selection& selection) {
  if (file_.suits_first_release()) return 0;
  if (evictions_read_at_ != file_.row().records) {
    last_eviction_ = read_evictions(file_, all_evictions_key).position;
    evictions_read_at_ = file_.row().records;
  }
  if (last_eviction_ == 0 || selection == Selection()) return last_eviction_;
  std::vector<std::string> keys;
  if (selection.documents.empty()) keys = record_keys(file_, eviction_key(selection.prefix));
  for (const std::string& name : selection.documents) {
    if (name.starts_with(selection.prefix)) keys.push_back(eviction_key(name));
  }
  std::uint64_t last = 0;
  for (const std::string& key : keys) last = std::max(last, read_evictions(file_, key).position);
  return last;
}

bool has_evicted(StoreFile& file) { return read_evictions(file, all_evictions_key).count != 0; }

bool Seeds::owns(Writer writer, std::string_view document) {
  const std::uint64_t last = generation(document);
  const auto made_it = [&](std::uint64_t seed) {
    for (std::uint64_t back = 0; back <= std::min<std::uint64_t>(last, most_seeds); ++back) {
      if (is_derived(writer, seed + last - back, document)) return true;
    }
    return false;
  };
  return made_it(file_.stored_seed()) || made_it(file_.row().writer) || std::ranges::any_of(earlier(), made_it);
}

void Seeds::remember(std::uint64_t seed) {
  if (std::ranges::count(earlier(), seed) > 0) return;
  std::vector<std::uint64_t> seeds = earlier();
  seeds.push_back(seed);
  save(seeds);
}

bool Seeds::take_in(std::string_view document, const Version& dots, const Version& known, std::uint64_t seed) {
  std::vector<Writer> writers;
  for (const DotRange& range : dots) {
    if (!known.contains(range)) writers.push_back(range.first.writer);
  }
  const std::uint64_t evictions = generation(document);
  const auto has_new_dots = [&](std::uint64_t other) {
    const Writer first = derive_writer(other + evictions, document, {}) & ~author_bits;
    const auto found = std::ranges::lower_bound(writers, first);
    return found != writers.end() && *found - first <= author_bits;
  };
  std::vector<std::uint64_t> seeds = earlier();
  if (std::erase_if(seeds, [&](std::uint64_t other) { return other != seed && has_new_dots(other); }) > 0) save(seeds);
  return has_new_dots(file_.row().writer);
}

}  // namespace aunar::detail
