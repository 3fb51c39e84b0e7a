#include "sync/peer_simulation.hpp"

#include <aunar/sync/state_gossip.hpp>
#include <aunar/types/sets.hpp>

#include "support/crowd.hpp"
#include "support/refusal.hpp"

#include <gtest/gtest.h>

namespace aunar::test {
namespace {

/// Documents whose versions are large enough to be reconciled. Newcomers join them, and the crowd's facts are removed.
struct CrowdSubject : DocumentSubject {
  static Delta edit(Document& document, Writer writer, std::uint64_t number) {
    constexpr std::size_t writers = 400;
    static const Delta crowd = crowd_of(writers);
    Delta delta = document.empty() ? crowd : crowd_of(number % 3, number + 2);
    document.merge(delta);
    delta.join(document.change([&](Transaction& tx) {
      tx.set("/k" + std::to_string(3 + (number % writers)), number);
      if (const std::size_t length = tx.size("/crowd"); length > 0) tx.splice("/crowd", number % length, 1, "");
    }));
    delta.join(DocumentSubject::edit(document, writer, number));
    return delta;
  }
};

/// A lattice with a version and a difference.
struct SetSubject {
  using Value = ORSet<std::uint64_t>;
  using State = Value;
  static State state(const Value& value) { return value; }
  static State edit(Value& value, Writer writer, std::uint64_t number) {
    const std::uint64_t element = number / 2 % 5;
    return number % 2 == 0 && value.contains(element) ? value.remove(writer, element) : value.add(writer, element);
  }
};

/// A user's lattice with neither: only a join, equality and an encoding.
struct Numbers {
  static constexpr std::string_view type_name = "numbers";
  static auto fields() { return std::tuple(&Numbers::sorted); }
  void join(const Numbers& other) {
    std::vector<std::uint64_t> both;
    std::ranges::set_union(sorted, other.sorted, std::back_inserter(both));
    sorted = std::move(both);
  }
  bool operator==(const Numbers&) const = default;

  std::vector<std::uint64_t> sorted;
};

struct NumbersSubject {
  using Value = Numbers;
  using State = Numbers;
  static State state(const Value& value) { return value; }
  static State edit(Value& value, Writer writer, std::uint64_t number) {
    Numbers delta{{writer + number}};
    value.join(delta);
    return delta;
  }
};

TEST(PeerSimulation, DocumentsConvergeAndTrafficStops) { EXPECT_EQ(simulate_peers<DocumentSubject>(1, 120), ""); }
TEST(PeerSimulation, DocumentsOfManyWritersConvergeAndTrafficStops) {
  EXPECT_EQ(simulate_peers<CrowdSubject>(1, 16, 4), "");
}
TEST(PeerSimulation, SetsConvergeAndTrafficStops) { EXPECT_EQ(simulate_peers<SetSubject>(1, 60), ""); }
TEST(PeerSimulation, ALatticeWithNoVersionConvergesAndTrafficStops) {
  EXPECT_EQ(simulate_peers<NumbersSubject>(1, 300), "");
}

/// Replicas that gossip over a network that loses, repeats and reorders frames.
class GossipWorld {
 public:
  GossipWorld(const Links& links, std::uint64_t seed) : storages(links.size()), random_(seed) {
    for (std::size_t at = 0; at < links.size(); ++at) {
      gossips_.emplace_back(storages[at], std::vector<PeerId>(links[at].begin(), links[at].end()),
                            GossipOptions{.frame_bytes = 160, .random = [this] { return random_.next(); }});
    }
  }

  void edit(std::size_t at) {
    storages[at].change("main", [&](Document& document) {
      Delta delta = DocumentSubject::edit(document, 0, random_.next());
      all.join(delta);
      return delta;
    });
  }

  /// Returns the size of the largest frame.
  std::size_t run(int periods) {
    std::size_t largest = 0;
    for (; periods > 0; --periods, now_ += Milliseconds(1000)) {
      std::vector<std::pair<PeerId, PeerProtocol::Outgoing>> network;
      for (std::size_t at = 0; at < gossips_.size(); ++at) {
        for (const auto& outgoing : gossips_[at].poll(now_)) {
          largest = std::max(largest, outgoing.frame.size());
          network.insert(network.end(), random_.below(3), {at, outgoing});
        }
      }
      random_.shuffle(network);
      for (const auto& [from, outgoing] : network) gossips_[outgoing.to].receive(from, outgoing.frame);
    }
    return largest;
  }

  bool converged() {
    return std::ranges::all_of(storages, [&](auto& storage) { return storage.value().state() == all; });
  }

  std::vector<MemoryStorage<>> storages;
  Delta all;

 private:
  sim::Random random_;
  std::vector<StateGossip> gossips_;
  Milliseconds now_{0};
};

TEST(StateGossip, ConvergesThenSendsOnlyDigestsAndHealsAWipedReplica) {
  for (const Shape shape : {Shape::line, Shape::star, Shape::tree, Shape::mesh}) {
    GossipWorld world(connect_as(shape, 5), 7);
    for (std::size_t turn = 0; turn < 20; ++turn) {
      world.edit(turn % 5);
      world.run(1);
    }
    EXPECT_LE(world.run(200), 160U);
    EXPECT_TRUE(world.converged());
    EXPECT_LT(world.run(20), 32U);
    world.storages[1] = MemoryStorage<>();
    world.run(200);
    EXPECT_TRUE(world.converged());
  }
}

TEST(StateGossip, ConvergesOnARingThatCarriesNoReplies) {
  GossipWorld world({{1}, {2}, {0}}, 3);
  for (std::size_t at = 0; at < 3; ++at) world.edit(at);
  world.run(60);
  EXPECT_TRUE(world.converged());
}

TEST(StateGossip, NamesADocumentThatItCannotTakeAndMergesTheOthers) {
  MemoryStorage<> sender;
  MemoryStorage<> receiver;
  for (const char* name : {"a", "m", "z"}) {
    sender.change(name, [](Document& document) { return DocumentSubject::edit(document, 0, 2); });
  }
  ObservedStorage disk(receiver);
  disk.refused = "m";
  const Bytes frame = StateGossip(sender, {1}).poll(Milliseconds(0)).at(0).frame;
  EXPECT_TRUE(refuses(ErrorCode::newer_format, "'m' did not sync", [&] { StateGossip(disk, {}).receive(0, frame); }));
  EXPECT_FALSE(receiver.value("a").empty() || receiver.value("z").empty());
}

TEST(StateGossip, RefusesADamagedFrame) {
  MemoryStorage<> sender;
  MemoryStorage<> receiver;
  sender.change("main", [](Document& document) { return DocumentSubject::edit(document, 0, 3); });
  Bytes frame = StateGossip(sender, {1}).poll(Milliseconds(0)).at(0).frame;
  StateGossip gossip(receiver, {});
  frame[30] ^= std::byte{1};
  EXPECT_THROW(gossip.receive(0, frame), Error);
  EXPECT_TRUE(receiver.value().empty());
  frame[30] ^= std::byte{1};
  EXPECT_TRUE(gossip.receive(0, frame));
}

}  // namespace
}  // namespace aunar::test
