#include <aunar/document/delta.hpp>
#include <aunar/sim/random.hpp>
#include <aunar/types/counters.hpp>
#include <aunar/types/or_map.hpp>
#include <aunar/types/sets.hpp>

#include "support/refusal.hpp"

using namespace aunar;

namespace {

static_assert(Storable<Delta> && HasVersion<Delta> && Storable<Context> && HasDifference<Context>);
static_assert(HasVersion<ORSet<int>> && HasDifference<ORSet<int>> && !HasVersion<GCounter> && !Storable<int>);

enum class Colour : std::uint8_t { red, green };

struct Record {
  std::optional<double> weight;
  std::vector<std::pair<bool, Colour>> marks;
  std::map<std::string, Bytes> files;
  std::set<std::int16_t> years;
  static constexpr std::string_view type_name = "record";
  static auto fields() { return std::tuple(&Record::weight, &Record::marks, &Record::files, &Record::years); }
  bool operator==(const Record&) const = default;
};

TEST(Encoding, NamesTellElementTypesApart) {
  EXPECT_EQ((type_name<ORMap<std::string, ORSet<std::int32_t>>>()), "or-map<string,or-set<int32>>");
  EXPECT_EQ(type_name<Record>(), "record<optional<double>,vector<tuple<bool,uint8>>,map<string,bytes>,set<int16>>");
  EXPECT_TRUE(refuses(ErrorCode::wrong_kind, "or-set<int32>, not or-set<string>",
                      [] { std::ignore = decode<ORSet<std::string>>(encode(ORSet<std::int32_t>{})); }));
}

TEST(Encoding, ZeroHasOneSpelling) { EXPECT_EQ(encode(-0.0), encode(0.0)); }

TEST(Encoding, AnInputPastTheLimitIsRefused) {
  const Bytes bytes = encode(std::string(100'000, 'a'));
  EXPECT_TRUE(refuses(ErrorCode::limit, "limit", [&] { std::ignore = decode<std::string>(bytes, {1000}); }));
}

TEST(Encoding, TheLimitHoldsForADocumentInsideAValue) {
  const std::vector deltas{Delta::from_template(std::string(100'000, 'a'))};
  const Bytes bytes = encode(deltas);
  ASSERT_LT(bytes.size(), 1000);
  EXPECT_TRUE(refuses(ErrorCode::limit, "limit", [&] { std::ignore = decode<std::vector<Delta>>(bytes, {10'000}); }));
  EXPECT_TRUE(decode<std::vector<Delta>>(bytes) == deltas);
}

TEST(Encoding, StaysTheSameFromReleaseToRelease) {
  ORSet<std::string> set;
  std::ignore = set.add(1, "a");
  std::ignore = set.add(1, "b");
  std::ignore = set.remove(1, "a");
  ByteWriter out;
  set.write(out);
  // One writer, with three dots from 1; one fact, at the second of them.
  EXPECT_EQ(as_chars(out.view()), std::string_view("\1\1\0\0\0\0\0\0\0\x13\1\1\2\1b", 15));
}

/// Behind a good checksum, any body is either refused or the one encoding of its value.
template <class T>
void expect_one_encoding(const T& value) {
  const Bytes sealed = encode(value);
  ASSERT_EQ(decode<T>(sealed), value);
  const detail::Unsealed envelope(detail::Format::value, sealed);
  sim::Random random(1);
  int accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    Bytes body(envelope.body().begin(), envelope.body().end());
    const std::size_t start = type_name<T>().size() + 1;
    const std::size_t at = start + random.below(body.size() - start);
    body[at] = static_cast<std::byte>(random.below(random.chance(0.5) ? 4 : 256));
    if (random.chance(0.1)) body.resize(at);
    const Bytes altered = detail::seal(detail::Format::value, body);
    try {
      ASSERT_EQ(encode(decode<T>(altered)), altered);
      ++accepted;
    } catch (const Error& error) {
      ASSERT_TRUE(error.code() == ErrorCode::damaged || error.code() == ErrorCode::limit) << error.what();
    }
  }
  EXPECT_GT(accepted, 0);
  EXPECT_LT(accepted, 3000);
}

TEST(Encoding, AlteredBytesAreRefusedOrCanonical) {
  expect_one_encoding(Record{1.5, {{true, Colour::green}}, {{"\1", {std::byte{1}}}, {"\2", {}}}, {-1, 0, 1}});

  ORMap<int, ORSet<int>> map, gappy;
  BoundedCounter counter;
  TwoPhaseSet<int> barred;
  for (int i = 0; i < 12; ++i) {
    const auto delta = map[i % 2].add(1 + (i % 3), i % 5);
    if (i % 4 != 1) gappy.join(delta);
    std::ignore = counter.increment(i % 3, 2);
    std::ignore = counter.transfer(i % 3, i % 2, 1);
    std::ignore = barred.remove(i % 3);
  }
  expect_one_encoding(gappy);
  expect_one_encoding(counter);
  expect_one_encoding(barred);
}

}  // namespace
