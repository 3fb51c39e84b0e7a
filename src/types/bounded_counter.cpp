// Every state, and so every delta, leaves each writer's rights at zero or above. A join keeps that: it has the later of
// the two records of what a writer spent and gave, and at least the gains that came with that record.

#include <aunar/error.hpp>
#include <aunar/types/counters.hpp>

#include <map>
#include <set>
#include <string>

#include "types/totals.hpp"

namespace aunar {
namespace {

using Gifts = LatticeMap<Writer, VersionVector>;

/// A writer's rights without what it has been given.
detail::Wide own_rights(const VersionVector& added, const VersionVector& taken, const Gifts& given, Writer writer) {
  return detail::Wide{added[writer]} - taken[writer] - detail::total_of(given[writer]);
}

detail::Wide gifts_to(const Gifts& given, Writer writer) {
  detail::Wide sum = 0;
  for (const auto& [giver, gifts] : given.entries()) sum += gifts[writer];
  return sum;
}

}  // namespace

std::int64_t BoundedCounter::rights(Writer writer) const {
  return detail::narrowed(own_rights(totals_.added_, totals_.taken_, given_, writer) + gifts_to(given_, writer));
}

void BoundedCounter::expect_rights(Writer writer, std::int64_t amount) const {
  const detail::Wide lacking =
      detail::checked_amount(amount) - own_rights(totals_.added_, totals_.taken_, given_, writer);
  if (lacking <= 0 || lacking <= gifts_to(given_, writer)) return;
  throw Error(ErrorCode::limit, "this writer has rights to " + std::to_string(rights(writer)) + ", and cannot spend " +
                                    std::to_string(amount) + ": it needs a transfer from a writer that has more");
}

BoundedCounter BoundedCounter::increment(Writer writer, std::int64_t amount) {
  BoundedCounter delta;
  delta.totals_ = totals_.increment(writer, amount);
  return delta;
}

BoundedCounter BoundedCounter::decrement(Writer writer, std::int64_t amount) {
  expect_rights(writer, amount);
  if (totals_.decrement(writer, amount) == PNCounter{}) return {};
  return accounts({writer});
}

BoundedCounter BoundedCounter::transfer(Writer writer, Writer to, std::int64_t amount) {
  expect_rights(writer, amount);
  const auto give = [&](VersionVector& gifts) { return gifts.increment(to, static_cast<std::uint64_t>(amount)); };
  if (to == writer || given_.update(writer, give) == Gifts{}) return {};
  return accounts({writer});
}

BoundedCounter BoundedCounter::accounts(std::vector<Writer> writers) const {
  // Who has given to whom, listed the first time that a writer turns out to have needed gifts.
  std::map<Writer, std::vector<Writer>> givers;
  std::set<Writer> done;
  BoundedCounter part;
  while (!writers.empty()) {
    const Writer writer = writers.back();
    writers.pop_back();
    if (!done.insert(writer).second) continue;
    part.totals_.added_.join({writer, totals_.added_[writer]});
    part.totals_.taken_.join({writer, totals_.taken_[writer]});
    part.given_.join({writer, given_[writer]});
    if (own_rights(totals_.added_, totals_.taken_, given_, writer) >= 0) continue;
    if (givers.empty()) {
      for (const auto& [giver, gifts] : given_.entries()) {
        for (const auto& [receiver, total] : gifts.entries()) givers[receiver].push_back(giver);
      }
    }
    writers.insert(writers.end(), givers[writer].begin(), givers[writer].end());
  }
  return part;
}

void BoundedCounter::join(const BoundedCounter& other) {
  totals_.added_.join(other.totals_.added_);
  given_.join(other.given_);
  totals_.taken_.join(other.totals_.taken_);
}

BoundedCounter BoundedCounter::difference(const BoundedCounter& known) const {
  const PNCounter totals = totals_.difference(known.totals_);
  const Gifts gifts = given_.difference(known.given_);
  std::vector<Writer> spenders;
  for (const auto& [writer, total] : totals.taken_.entries()) spenders.push_back(writer);
  for (const auto& [writer, given] : gifts.entries()) spenders.push_back(writer);
  BoundedCounter lacked = accounts(std::move(spenders));
  lacked.totals_.join(totals);
  return lacked;
}

void BoundedCounter::write(ByteWriter& out) const {
  totals_.write(out);
  given_.write(out);
}

BoundedCounter BoundedCounter::read(ByteReader& in) {
  BoundedCounter counter;
  counter.totals_ = PNCounter::read(in);
  counter.given_ = Gifts::read(in);
  return counter;
}

}  // namespace aunar
