#include "document/deletion.hpp"

namespace aunar::detail {
namespace {

// The letters of "deleted", and two numbers that are added to writers.
constexpr Writer deleter = 0x0064'6574'656c'6564;
constexpr Writer seen_by_deleter = 0xbb67'ae85'84ca'a73b;
constexpr Writer dropped = 0xa54f'f53a'5f1d'36f1;

DotRange count_under(Writer writer, std::uint64_t count) noexcept {
  return {{writer, lane_start(Lane::removals) + 1}, std::min(count, lane_size - 1)};
}

/// Visits each writer that has written anything, and how many facts and items.
void each_count(const Context& context, FunctionRef<void(Writer, std::uint64_t)> visit) {
  for (auto dots = context.begin(); dots != context.end();) {
    const Writer writer = dots->first.writer;
    std::uint64_t count = 0;
    for (; dots != context.end() && dots->first.writer == writer; ++dots)
      count += dots->first.counter < lane_start(Lane::removals) ? dots->length : 0;
    if (count > 0) visit(writer, count);
  }
}

}  // namespace

bool has_deletion(const Context& context) noexcept { return context.contains(count_under(deleter, 1)); }

bool has_deletion(const Ranges& dots) noexcept {
  const auto is_it = [](DotRange range) { return range.contains(count_under(deleter, 1).first); };
  return std::ranges::any_of(dots, is_it);
}

bool has_settled_deletion(const Context& context) {
  if (!has_deletion(context)) return false;
  bool settled = true;
  each_count(context, [&](Writer writer, std::uint64_t count) {
    settled = settled && context.contains(count_under(writer + dropped, count));
  });
  return settled;
}

Ranges deletion_of(const Context& context) {
  Ranges dots{count_under(deleter, 1)};
  each_count(context,
             [&](Writer writer, std::uint64_t count) { dots.push_back(count_under(writer + seen_by_deleter, count)); });
  normalize(dots);
  return dots;
}

void carry_out_deletion(State& state, Ranges& added) {
  Context all = state.context();
  all.insert(std::span(added.data(), added.size()));
  state.remove({all.begin(), all.end()});
  state.settle();
  state.forget_shifts();
  each_count(all, [&](Writer writer, std::uint64_t count) {
    all.each_missing(count_under(writer + dropped, count), [&](DotRange dots) { added.push_back(dots); });
  });
  normalize(added);
}

std::vector<Writer> late_writers(const Context& context, const Ranges& deletion) {
  Context seen;
  seen.insert(std::span(deletion.data(), deletion.size()));
  std::vector<Writer> writers;
  each_count(context, [&](Writer writer, std::uint64_t count) {
    if (!seen.contains(count_under(writer + seen_by_deleter, count))) writers.push_back(writer);
  });
  return writers;
}

}  // namespace aunar::detail
