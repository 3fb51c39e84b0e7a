// Each check is shown to fire, on a small lattice with the one fault that it is there for.

#include <aunar/sim/sim.hpp>

#include <bit>

#include "support/refusal.hpp"

using namespace aunar;
using sim::Law;

namespace {

enum class Fault {
  none,
  commutativity,
  associativity,
  idempotence,
  bottom,
  inflation,
  delta,
  round_trip,
  difference_too_small,
  difference_too_large,
  version,
  convergence,
  reads,
  bytes,
  specification,
  own_check,
  exception,
};
Fault fault = Fault::none;

/// A set of six bits, and the number of joins that made it, which is no part of its value.
struct Bits {
  static constexpr std::string_view type_name = "bits";
  unsigned bits = 0;
  unsigned joins = 0;
  /// Its faults wait until the events are over, so that only the laws of join can find them.
  void join(const Bits& other) {
    const unsigned both = bits | other.bits;
    const bool apart = std::popcount(bits) > 1 && std::popcount(other.bits) > 1 && (bits & other.bits) == 0;
    if (fault == Fault::commutativity && bits != 0 && sampling) return;
    if (fault == Fault::associativity && apart && sampling) return void(bits = 63);
    if (fault == Fault::idempotence && bits == other.bits && sampling) return void(bits = 63);
    if (fault == Fault::bottom && bits == 0 && std::popcount(both) > 1 && sampling) return;
    bits = both;
  }
  [[nodiscard]] Bits difference(const Bits& known) const {
    if (fault == Fault::difference_too_large) return *this;
    return {bits & ~known.bits & (fault == Fault::difference_too_small ? 31 : 63)};
  }
  [[nodiscard]] Bits version() const { return {bits & (fault == Fault::version ? 31 : 63)}; }
  bool operator==(const Bits& other) const { return bits == other.bits; }
  void write(ByteWriter& out) const {
    sampling = true;
    out.varint(fault == Fault::round_trip ? bits & 31 : bits);
    out.varint(fault == Fault::bytes ? joins : 0);
  }
  static Bits read(ByteReader& in) { return {static_cast<unsigned>(in.varint()), static_cast<unsigned>(in.varint())}; }

  /// Whether a run's events are over. States are first encoded then.
  static inline bool sampling = false;
};

struct BitsSubject {
  using State = Bits;
  using Edit = unsigned;
  /// It can be neither copied nor moved.
  struct Replica {
    explicit Replica(Writer self) : writer(self) {}
    Replica(Replica&&) = delete;
    Writer writer;
    Bits state;
  };

  static Replica make_replica(Writer writer) {
    Bits::sampling = false;
    return Replica(writer);
  }
  static Bits state(const Replica& replica) { return replica.state; }
  static void merge(Replica& replica, const Bits& other) {
    if (fault == Fault::exception && other.bits == 32) throw std::runtime_error("<script>boom</script>");
    replica.state.bits |= fault == Fault::convergence ? other.bits & 31 : other.bits;
    ++replica.state.joins;
  }
  static Edit draw(sim::Turn& turn) { return 1U << turn.below(6); }
  static Bits apply(Replica& replica, Edit bit, Writer /*writer*/) {
    replica.state.bits = bit | (fault == Fault::inflation ? 0 : replica.state.bits);
    return {fault == Fault::delta ? bit & 31 : bit};
  }
  static unsigned read(const Replica& replica) {
    return replica.state.bits + (fault == Fault::reads ? replica.writer : 0);
  }
  static std::string describe(Edit bit) { return "set <b>" + std::to_string(bit) + "</b>\x1b[2J"; }
};

struct SpecifiedBits : BitsSubject {
  static unsigned expected(sim::Seen<Edit> seen) {
    unsigned bits = 0;
    for (const auto* made : seen) bits = fault == Fault::specification ? bits ^ made->edit : bits | made->edit;
    return bits;
  }
  static std::string check(const Replica& replica, sim::Seen<Edit> /*seen*/) {
    return fault == Fault::own_check && replica.state.bits == 3 ? "three is wrong" : "";
  }
};

sim::Failure failure_with(Fault chosen) {
  fault = chosen;
  const bool specified = chosen == Fault::specification || chosen == Fault::own_check;
  return sim::find_failure(specified ? sim::AnySubject(SpecifiedBits{}) : BitsSubject{}).value();
}

TEST(Laws, ASoundLatticePasses) {
  fault = Fault::none;
  EXPECT_NO_THROW(sim::verify(SpecifiedBits{}, {.runs = 300}));
}

TEST(Laws, EachFaultIsReportedAsTheLawThatItBreaks) {
  const std::vector<std::pair<Fault, Law>> cases{
      {Fault::commutativity, Law::commutativity},
      {Fault::associativity, Law::associativity},
      {Fault::idempotence, Law::idempotence},
      {Fault::bottom, Law::bottom},
      {Fault::inflation, Law::inflation},
      {Fault::delta, Law::delta},
      {Fault::round_trip, Law::round_trip},
      {Fault::difference_too_small, Law::difference},
      {Fault::difference_too_large, Law::difference},
      {Fault::version, Law::version},
      {Fault::convergence, Law::convergence},
      {Fault::reads, Law::convergence},
      {Fault::bytes, Law::canonical_bytes},
      {Fault::specification, Law::specification},
      {Fault::own_check, Law::specification},
      {Fault::exception, Law::no_exception},
  };
  for (const auto& [chosen, law] : cases) {
    const sim::Failure failure = failure_with(chosen);
    EXPECT_EQ(sim::name_of(failure.law), sim::name_of(law)) << static_cast<int>(chosen) << ": " << failure.text();
    EXPECT_LE(failure.history.events.size(), 8U) << failure.text();
    EXPECT_FALSE(failure.evidence.empty());
  }
}

TEST(Shrinking, LowersEventsReplicasAndValues) {
  const sim::History history = failure_with(Fault::specification).history;
  const sim::Event simplest{.choices = {0}};
  EXPECT_EQ(history.replicas, 1U);
  EXPECT_EQ(history.events, (std::vector{simplest, simplest}));
}

TEST(Reports, TheSeedFindsTheSameFailureInOneRun) {
  const sim::Failure failure = failure_with(Fault::associativity);
  EXPECT_EQ(sim::find_failure(BitsSubject{}, {.runs = 1, .seed = failure.history.seed}).value().history,
            failure.history);
}

TEST(Reports, VerifyThrowsTheTextWithEachReplicasSteps) {
  fault = Fault::exception;
  EXPECT_TRUE(refuses(ErrorCode::diverged, "merge delta of step 1 from A", [] { sim::verify(BitsSubject{}); }));
}

TEST(Reports, ASubjectsWordsStayText) {
  const sim::Failure failure = failure_with(Fault::exception);
  const std::string page = failure.html();
  EXPECT_NE(page.find("&#60;script&#62;boom"), std::string::npos);
  for (const char* markup : {"<script", "<b>", "src=", "href="}) EXPECT_EQ(page.find(markup), std::string::npos);
  EXPECT_EQ(failure.text().find('\x1b'), std::string::npos);
}

TEST(Reports, ASubjectThatDoesNotReplayIsToldSo) {
  struct Flaky : BitsSubject {
    static std::string check(const Replica& /*replica*/, sim::Seen<Edit> /*seen*/) {
      return std::exchange(fault, Fault::none) == Fault::own_check ? "once" : "";
    }
  };
  fault = Fault::own_check;
  EXPECT_TRUE(refuses(ErrorCode::misuse, "replayed", [] { sim::verify(Flaky{}); }));
}

}  // namespace
