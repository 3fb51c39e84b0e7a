#include "traces/trace.hpp"

#include <aunar/sim/random.hpp>

#include <gtest/gtest.h>

#include <cstdlib>

namespace {

using namespace aunar;

class RecordedTyping : public testing::TestWithParam<const char*> {};

TEST_P(RecordedTyping, EndsInItsFinalTextDirectlyAfterLoadingAndFromShuffledDeltas) {
  const auto trace = traces::read(GetParam());
  if (const char* ci = std::getenv("CI"); ci && ci == std::string("true")) {  // NOLINT(concurrency-mt-unsafe)
    ASSERT_TRUE(trace) << traces::absent;
  }
  if (!trace) GTEST_SKIP() << traces::absent;

  std::vector<Bytes> sent;
  const Document typist = traces::replay(*trace, [&](const Delta& delta) { sent.push_back(delta.encode()); });
  EXPECT_TRUE(traces::text_of(typist) == trace->final_text);

  const Bytes saved = typist.save();
  EXPECT_TRUE(traces::text_of(Document::load(saved)) == trace->final_text);

  sim::Random random(sent.size());
  for (std::size_t repeats = sent.size() / 5; repeats > 0; --repeats) sent.push_back(sent[random.below(sent.size())]);
  random.shuffle(sent);
  Document reader;
  for (const Bytes& bytes : sent) reader.merge(Delta::decode(bytes));
  EXPECT_TRUE(traces::text_of(reader) == trace->final_text);
  EXPECT_TRUE(reader.save() == saved);
}

INSTANTIATE_TEST_SUITE_P(Traces, RecordedTyping, testing::ValuesIn(traces::names));

}  // namespace
