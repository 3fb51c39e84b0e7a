// One edit beside very many facts at its path, over the same edit beside ten: an increment among 5,000 writers, one
// more writer's value where 100,000 have written it, and one add to a set of 100,000. In a document each is made
// locally, made with undo on, and merged, with a subscriber and without. The plain types make and join the same edits.

#include "documents.hpp"

#include <aunar/sim/random.hpp>
#include <aunar/types/counters.hpp>
#include <aunar/types/registers.hpp>
#include <aunar/types/sets.hpp>

namespace aunar::bench {
namespace {

constexpr std::size_t few = 10;
constexpr std::size_t rounds = 200;
/// A round is short, so that what it adds leaves a small case small.
constexpr std::size_t edits_a_round = 10;

/// The median time of one `edit(number)`. `prepare(first number)` comes before each round, and is not timed.
double edit_seconds(FunctionRef<void(std::size_t)> prepare, FunctionRef<void(std::size_t)> edit) {
  std::vector<double> times;
  for (std::size_t first = 0; first < rounds * edits_a_round; first += edits_a_round) {
    prepare(first);
    const double idle = cpu_seconds([] {});
    const double busy = cpu_seconds([&] {
      for (std::size_t number = first; number < first + edits_a_round; ++number) edit(number);
    });
    times.push_back((busy - idle) / edits_a_round);
  }
  return median(times);
}

void report_ratio(const std::string& name, double small, double large) {
  report(name + "_seconds", large);
  report(name + "_ratio", large / small, at_most(flat_time));
}

using EditOf = void (*)(Transaction&, std::size_t number);

/// An edit as the first of a new writer.
Delta by_newcomer(EditOf edit, std::size_t number) {
  return Document().change([&](Transaction& tx) { edit(tx, number); });
}

struct Shape {
  std::string name;
  std::size_t size;
  EditOf edit;
  /// Whether each of the facts is another writer's, and whether each merged edit is too.
  bool crowded;
  bool from_newcomers;

  [[nodiscard]] Document filled(std::size_t facts) const {
    Document document;
    for (std::size_t fact = 0; fact < facts; ++fact) {
      const std::size_t number = (rounds * edits_a_round) + fact;
      if (crowded) {
        document.merge(by_newcomer(edit, number));
      } else {
        document.edit([&](Transaction& tx) { edit(tx, number); });
      }
    }
    return document;
  }
};

enum class Way { local, undoable, merged };

double document_seconds(const Shape& shape, const Document& start, Way way, bool subscribed, bool stays_small) {
  Document document;
  Document sender;
  Subscription subscription;
  std::vector<Bytes> sent(edits_a_round);
  const auto prepare = [&](std::size_t first) {
    if (first == 0 || stays_small) {
      document = Document(start);
      if (way == Way::merged && !shape.from_newcomers) sender = Document(start);
      if (way == Way::undoable) document.enable_undo();
      if (subscribed) subscription = document.subscribe("", [](const Event& /*event*/) {});
      // A replica's first change makes room that the later ones use again.
      const std::size_t unused = ~first;
      way == Way::merged ? void(document.merge(by_newcomer(shape.edit, unused)))
                         : void(document.change([&](Transaction& tx) { shape.edit(tx, unused); }));
    }
    for (std::size_t i = 0; way == Way::merged && i < edits_a_round; ++i) {
      sent[i] = (shape.from_newcomers ? by_newcomer(shape.edit, first + i) : sender.change([&](Transaction& tx) {
                  shape.edit(tx, first + i);
                })).encode();
    }
  };
  const double time = edit_seconds(prepare, [&](std::size_t number) {
    if (way == Way::merged) {
      document.merge(Delta::decode(sent[number % edits_a_round]));
    } else {
      document.change([&](Transaction& tx) { shape.edit(tx, number); });
    }
  });
  check(document.version() != start.version() && content(document) == content(Document::load(document.save())),
        "the edits were made, and read as they do when loaded");
  return time;
}

void time_document(const Shape& shape) {
  const Document small = shape.filled(few);
  const Document large = shape.filled(shape.size);
  for (const auto& [way, name] :
       {std::pair(Way::local, "_local"), {Way::undoable, "_undoable"}, {Way::merged, "_merged"}}) {
    // A local write replaces the facts at its path.
    if (shape.from_newcomers && way != Way::merged) continue;
    std::array<double, 2> times{};
    for (const bool subscribed : {false, true}) {
      const double time = times[subscribed ? 1 : 0] = document_seconds(shape, large, way, subscribed, false);
      report_ratio(shape.name + name + (subscribed ? "_subscribed" : ""),
                   document_seconds(shape, small, way, subscribed, true), time);
    }
    if (!shape.crowded) report(shape.name + name + "_subscribed_to_not_ratio", times[1] / times[0], at_most(flat_time));
  }
}

/// `edit(value, writer, number)` returns a delta. Each of `size` writers makes one, and then writer 0 or newcomers go
/// on.
template <class T>
void time_plain(const std::string& name, std::size_t size, bool from_newcomers, T (*edit)(T&, Writer, std::size_t)) {
  sim::Random random(1);
  const auto first_edit = [&](std::size_t number) {
    T own;
    return edit(own, random.next(), number);
  };
  const auto seconds_among = [&](std::size_t writers, bool joins) {
    T start;
    for (std::size_t i = 0; i < writers; ++i) start.join(first_edit((rounds * edits_a_round) + i));
    T value;
    T sender;
    std::vector<T> deltas(edits_a_round);
    const auto prepare = [&](std::size_t first) {
      if (first == 0 || writers == few) sender = value = start;
      for (std::size_t i = 0; joins && i < edits_a_round; ++i) {
        deltas[i] = from_newcomers ? first_edit(first + i) : edit(sender, 0, first + i);
      }
    };
    const double time = edit_seconds(prepare, [&](std::size_t number) {
      joins ? value.join(deltas[number % edits_a_round]) : void(edit(value, 0, number));
    });
    check(value != start && precedes(start, value), "the edits added to the value");
    return time;
  };
  if (!from_newcomers) report_ratio(name + "_local", seconds_among(few, false), seconds_among(size, false));
  report_ratio(name + "_joined", seconds_among(few, true), seconds_among(size, true));
}

/// Members come in no order.
std::uint64_t scattered(std::size_t number) { return sim::Random(number).next(); }

template <class Counter>
Counter incremented(Counter& counter, Writer writer, std::size_t /*number*/) {
  return counter.increment(writer);
}

void run_one_among_many() {
  const std::size_t writers = 5000 * scale();
  const std::size_t facts = 100'000 * scale();
  time_document({"increment", writers, [](Transaction& tx, std::size_t) { tx.increment("/count"); }, true, false});
  time_document({"fact", facts, [](Transaction& tx, std::size_t) { tx.set("/seen", true); }, true, true});
  time_document({"add", facts, [](Transaction& tx, std::size_t n) { tx.add("/set", scattered(n)); }, false, false});

  time_plain<GCounter>("g_counter", writers, false, incremented);
  time_plain<PNCounter>("pn_counter", writers, false, incremented);
  time_plain<BoundedCounter>("bounded_counter", writers, false, incremented);
  time_plain<MVRegister<bool>>("mv_register", facts, true,
                               [](auto& value, Writer writer, std::size_t) { return value.set(writer, true); });
  time_plain<ORSet<std::uint64_t>>(
      "or_set", facts, false, [](auto& set, Writer writer, std::size_t n) { return set.add(writer, scattered(n)); });
  time_plain<GSet<std::uint64_t>>("g_set", facts, false,
                                  [](auto& set, Writer, std::size_t n) { return set.add(scattered(n)); });
}

const Workload one_among_many_workload{"one-among-many", run_one_among_many};

}  // namespace
}  // namespace aunar::bench
