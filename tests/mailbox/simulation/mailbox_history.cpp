#include "mailbox/simulation/mailbox_history.hpp"

#include <aunar/sim/random.hpp>
#include <aunar/sim/shrink.hpp>

#include <array>
#include <string_view>

namespace aunar::sim::detail {
namespace {

struct MailboxEventOdds {
  std::string_view name;
  std::size_t weight;
};

// In the order of `MailboxEvent::Kind`.
constexpr std::array<MailboxEventOdds, 20> mailbox_event_odds{
    {{"edit", 60},        {"sync", 50},     {"step", 40},           {"crash", 10},    {"deliver", 40},
     {"deliver half", 8}, {"duplicate", 2}, {"wait", 12},           {"back up", 2},   {"save", 6},
     {"restore", 4},      {"copy", 4},      {"strange blob", 2},    {"rot own", 2},   {"evict", 8},
     {"delete", 3},       {"damage", 2},    {"damage silently", 1}, {"roll back", 1}, {"wipe", 1}}};

}  // namespace

MailboxHistory MailboxHistory::draw(std::uint64_t seed, std::size_t replicas, std::size_t events) {
  Random random(seed);
  MailboxHistory history{.seed = seed,
                         .replicas = replicas,
                         .documents = random.chance(0.5) ? 1 : 2 + random.below(10),
                         .grace = random.chance(0.5),
                         .large = random.chance(0.5),
                         .put_replaces = seed % 3 != 0};
  // Half of the histories destroy nothing, since more can be promised of those.
  const std::size_t kinds =
      random.chance(0.5) ? mailbox_event_odds.size() : static_cast<std::size_t>(MailboxEvent::Kind::damage);
  std::vector<MailboxEvent::Kind> urn;
  for (std::size_t kind = 0; kind < kinds; ++kind) {
    const auto event = static_cast<MailboxEvent::Kind>(kind);
    // A deleted document takes no more edits, so half of the histories keep all of theirs.
    if (seed % 2 == 0 && (event == MailboxEvent::Kind::evict || event == MailboxEvent::Kind::delete_document)) continue;
    urn.insert(urn.end(), mailbox_event_odds[kind].weight, event);
  }
  while (history.events.size() < events) {
    history.events.push_back({urn[random.below(urn.size())], random.below(replicas), random.next()});
  }
  return history;
}

std::string MailboxHistory::text() const {
  std::string text = "seed " + std::to_string(seed) + ", " + std::to_string(replicas) + " replicas, " +
                     std::to_string(documents) + (large ? " large" : " small") + " documents, " +
                     (grace ? "with" : "without") + " the grace wait:\n";
  for (const MailboxEvent& event : events) {
    text.append("  ").append(std::to_string(event.replica)).append(" ");
    text.append(mailbox_event_odds[static_cast<std::size_t>(event.kind)].name).append("\n");
  }
  return text;
}

std::optional<std::string> find_mailbox_failure(std::uint64_t first_seed, std::size_t runs, std::size_t replicas,
                                                std::size_t events) {
  for (std::uint64_t seed = first_seed; seed < first_seed + runs; ++seed) {
    MailboxHistory history = MailboxHistory::draw(seed, replicas, events);
    if (!play(history)) continue;
    history.events = shrink(history.events, [shorter = history](const std::vector<MailboxEvent>& kept) mutable {
      shorter.events = kept;
      return play(shorter).has_value();
    });
    return *play(history) + "\n" + history.text();
  }
  return std::nullopt;
}

}  // namespace aunar::sim::detail
