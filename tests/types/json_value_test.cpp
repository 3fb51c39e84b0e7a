#include <aunar/document/json_value.hpp>
#include <aunar/lattice/encoding.hpp>
#include <aunar/types/sets.hpp>

#include <gtest/gtest.h>

#include <cmath>

namespace aunar {
namespace {

TEST(JsonValue, IsAnElementInTheOrderOfConflicts) {
  const Json ordered = {nullptr, false, -1, 1, 1.0, UINT64_MAX, "a", Json::binary({0, 255}), {{"k", {1, "é"}}}};
  GSet<JsonValue> set;
  for (auto json = ordered.rbegin(); json != ordered.rend(); ++json) std::ignore = set.add(JsonValue(*json));
  const auto copy = decode<GSet<JsonValue>>(encode(set));
  Json read;
  for (const JsonValue& element : copy.elements()) read.push_back(element.json());
  EXPECT_EQ(read.dump(), ordered.dump());
}

TEST(JsonValue, RefusesWhatNoDocumentHolds) {
  EXPECT_THROW(JsonValue(Json(std::nan(""))), Error);
  ByteWriter out;
  out.string("\x06\xff");
  ByteReader in(out.view());
  EXPECT_THROW(std::ignore = JsonValue::read(in), Error);
}

}  // namespace
}  // namespace aunar
