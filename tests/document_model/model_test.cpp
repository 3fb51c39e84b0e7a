// Random histories of the document, held against the naive model.
//
// Each run of the simulator checks the join laws, that a delta equals its mutation, delivery in any order and any
// number of times, equal bytes for equal states, equal states for equal versions, differences and round trips. The
// subject adds the model, failed transactions, tokens, imports, templates, events, undo and `BeforeCommit`.

#include "models/document/comparison.hpp"
#include "models/document/editor.hpp"
#include "models/document/replica.hpp"
#include "models/document/subject.hpp"

#include <gtest/gtest.h>

#include <deque>

namespace {

using namespace aunar;
using sim::model::document_subject;

void expect_sound(const sim::AnySubject& subject, const sim::Options& options) {
  const auto failure = sim::find_failure(subject, options);
  EXPECT_FALSE(failure) << failure->text();
}

TEST(DocumentModel, AllKindsTogetherFollowTheModel) { expect_sound(document_subject(), {.runs = 150}); }

TEST(DocumentModel, ValuesAndMapsConflictAndSettleAsInTheModel) {
  expect_sound(document_subject({Kind::value, Kind::latest, Kind::map}), {.runs = 70});
}

TEST(DocumentModel, CountersAndSetsFollowTheModel) {
  expect_sound(document_subject({Kind::counter, Kind::counter, Kind::set}), {.runs = 70, .additions = 0.55});
}

TEST(DocumentModel, ListsKeepTheOrderOfANaiveFugueTreeThroughMoves) {
  expect_sound(document_subject({Kind::list}), {.runs = 70});
}

TEST(DocumentModel, TextsKeepTheOrderOfANaiveFugueTree) { expect_sound(document_subject({Kind::text}), {.runs = 70}); }

TEST(DocumentModel, RemovalsAgainstEditsInsideLeaveTheModelsRemains) {
  expect_sound(document_subject({Kind::map, Kind::list, Kind::text}), {.runs = 70, .edits = 0.35, .additions = 0.5});
}

TEST(DocumentModel, FiveReplicasAgreeAfterALongPartition) {
  expect_sound(document_subject(), {.runs = 15, .replicas = 5, .events = 160, .partition = sim::split(2, 20, 120)});
}

TEST(DocumentModel, AnEventTellsBytesFromTheirBase64) {
  sim::model::CheckedReplica replica(1);
  for (const Json& value : {Json::binary({1}), Json("AQ=="), Json::binary({1})}) {
    replica.change([&](Transaction& tx) { tx.set("/a", value); }, UndoStep::separate, 0, false);
    EXPECT_NO_THROW(replica.compare());
  }
}

TEST(DocumentModel, UndoKeepsTheSideOfAConflictThatTheEditMadeEqual) {
  sim::model::CheckedReplica replica(2);
  const auto change = [&](FunctionRef<void(Transaction&)> edit) { replica.change(edit, UndoStep::separate, 0, false); };
  change([](Transaction& tx) { tx.set("/a", {1, 2, 3}); });
  replica.merge(Document(sim::model::environment_of(1)).change([](Transaction& tx) { tx.set("/a", {2, 3}); }));
  change([](Transaction& tx) { tx.remove("/a/0"); });
  ASSERT_EQ(replica.document().get("/a").size(), 1U);
  replica.undo();
  EXPECT_EQ(replica.document().get("/a").size(), 2U);
}

/// Replicas of one long sequence, which has enough runs to fill a B-tree of several levels of nodes.
class LongSequence : public testing::Test {
 protected:
  /// Makes edits that `draw(size)` gives at three replicas, which now and then merge recent deltas out of order.
  void run(FunctionRef<sim::model::Operation(std::size_t)> draw) {
    std::deque<sim::model::CheckedReplica> replicas;
    std::vector<sim::model::State> models(3);
    for (Writer writer = 1; writer <= models.size(); ++writer) replicas.emplace_back(writer);
    std::vector<std::pair<Delta, sim::model::State>> sent;
    const auto deliver = [&](std::size_t to, std::size_t index) {
      replicas[to].merge(Delta::decode(sent[index].first.encode()));
      models[to].join(sent[index].second);
    };
    const auto compare = [&](std::size_t at) {
      sim::model::expect_same_reads(replicas[at].document(), models[at], 1);
      replicas[at].compare();
    };
    while (sent.size() < 500) {
      const std::size_t at = random.below(replicas.size());
      const auto operation = draw(replicas[at].document().size("/a"));
      sim::model::Editor editor(models[at], at + 1, 0);
      ASSERT_EQ(editor.apply(operation), sim::model::Outcome::done) << operation.describe();
      const auto edit = [&](Transaction& tx) { operation.perform(tx, {}); };
      sent.emplace_back(replicas[at].change(edit, UndoStep::separate, 0, false), editor.delta());
      models[at] = editor.state();
      for (int i = 0; i < 3; ++i) deliver(at, sent.size() - 1 - random.below(std::min<std::size_t>(sent.size(), 20)));
      if (sent.size() % 20 == 0) compare(at);
    }
    for (std::size_t at = 0; at < replicas.size(); ++at) {
      for (std::size_t index = sent.size(); index > 0; --index) deliver(at, index - 1);
      compare(at);
      EXPECT_EQ(replicas[at].document().save(), replicas[0].document().save());
    }
    sim::model::expect_same_reads(Document::load(replicas[0].document().save()), models[0], 1);
  }

  sim::Random random{1};
};

TEST_F(LongSequence, TextFollowsTheModelWhileParentsAreMissing) {
  run([&](std::size_t size) {
    const std::size_t at = random.below(size + 1);
    const std::size_t deleted = random.chance(0.3) ? std::min(size - at, 1 + random.below(4)) : 0;
    return sim::model::Operation{sim::model::Verb::splice, "/a", std::to_string(size % 10) + "😀", at, deleted};
  });
}

TEST_F(LongSequence, ListFollowsTheModelWhileParentsAreMissing) {
  run([&](std::size_t size) -> sim::model::Operation {
    using enum sim::model::Verb;
    const auto path = [&](std::size_t bound) { return "/a/" + std::to_string(random.below(bound)); };
    if (size == 0 || random.chance(0.6)) return {insert, path(size + 1), random.below(1000)};
    if (random.chance(0.6)) return {move, path(size), random.below(size)};
    return {random.chance(0.6) ? remove : set, path(size), random.below(1000)};
  });
}

}  // namespace
