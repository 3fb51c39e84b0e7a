// A history as JSON, with one event on each line.

#include <aunar/document/json.hpp>
#include <aunar/error.hpp>
#include <aunar/sim/history.hpp>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <span>

#include "sim/bounds.hpp"

namespace aunar::sim {
namespace {

using Tree = nlohmann::ordered_json;
using Names = std::span<const std::string_view>;

// In the order of their enums.
constexpr std::array<std::string_view, 5> kind_names{"edit", "send", "deliver", "duplicate", "drop"};
constexpr std::array<std::string_view, 3> payload_names{"state", "delta", "group"};

// Far more than the most events take.
constexpr std::size_t max_history_bytes = std::size_t{16} << 20;

std::string dumped(const Tree& tree) { return tree.dump(-1, ' ', false, Tree::error_handler_t::replace); }

Tree tree_of(const Event& event) {
  Tree tree{{"kind", kind_names.at(static_cast<std::size_t>(event.kind))}};
  if (event.kind == Event::Kind::edit) {
    tree.update({{"replica", event.replica}, {"adds", event.adds}, {"choices", event.choices}});
    if (event.seed != 0) tree["seed"] = event.seed;
  } else if (event.kind == Event::Kind::send) {
    tree.update({{"replica", event.replica}, {"to", event.to}});
    tree["payload"] = payload_names.at(static_cast<std::size_t>(event.payload));
    if (event.payload != Event::Payload::state) tree["index"] = event.index;
    if (event.payload == Event::Payload::group) tree["extra"] = event.extra;
  } else {
    tree["index"] = event.index;
  }
  return tree;
}

[[noreturn]] void refuse_history(const std::string& cause) {
  throw Error(ErrorCode::invalid_input, "this is not a history: " + cause);
}

/// Takes the fields out of an object, and says where one is wrong.
class Fields {
 public:
  Fields(nlohmann::json& object, std::string place) : object_(object), place_(std::move(place)) {
    if (!object.is_object()) refuse_history(place_ + " must be an object");
  }

  template <class Number>
  Number number(const char* key, std::optional<Number> fallback = std::nullopt) {
    return fallback && !object_.contains(key) ? *fallback : whole<Number>(key, take(key));
  }
  std::vector<std::size_t> numbers(const char* key) {
    std::vector<std::size_t> all;
    if (!object_.contains(key)) return all;
    for (const auto& item : array(key)) all.push_back(whole<std::size_t>(key, item));
    return all;
  }
  nlohmann::json array(const char* key) { return typed(key, nlohmann::json::value_t::array, "an array"); }
  bool flag(const char* key, bool fallback) {
    return object_.contains(key) ? typed(key, nlohmann::json::value_t::boolean, "true or false").get<bool>() : fallback;
  }
  std::string text(const char* key) {
    return object_.contains(key) ? typed(key, nlohmann::json::value_t::string, "a string").get<std::string>() : "";
  }
  template <class Enum>
  Enum one_of(const char* key, Names names) {
    const nlohmann::json value = take(key);
    std::string listed;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (value.is_string() && value.get_ref<const std::string&>() == names[i]) return static_cast<Enum>(i);
      listed.append(i == 0 ? "one of " : ", ").append(names[i]);
    }
    refuse(key, listed);
  }
  void expect_done() const {
    if (!object_.empty()) refuse_history(place_ + " has the unknown field " + dumped(object_.begin().key()));
  }

 private:
  nlohmann::json take(const char* key) {
    if (!object_.contains(key)) refuse_history(place_ + " has no \"" + key + '"');
    nlohmann::json value = std::move(object_[key]);
    object_.erase(key);
    return value;
  }
  nlohmann::json typed(const char* key, nlohmann::json::value_t type, const char* wanted) {
    nlohmann::json value = take(key);
    if (value.type() != type) refuse(key, wanted);
    return value;
  }
  template <class Number>
  Number whole(const char* key, const nlohmann::json& value) const {
    if (!value.is_number_unsigned()) refuse(key, "a whole number from 0 to 2^64 - 1");
    return value.get<Number>();
  }
  [[noreturn]] void refuse(const char* key, const std::string& wanted) const {
    refuse_history('"' + std::string(key) + "\" in " + place_ + " must be " + wanted);
  }

  nlohmann::json& object_;
  std::string place_;
};

Event event_from(Fields fields) {
  Event event{.kind = fields.one_of<Event::Kind>("kind", kind_names)};
  if (event.kind == Event::Kind::edit) {
    event.replica = fields.number<std::size_t>("replica");
    event.adds = fields.flag("adds", true);
    event.choices = fields.numbers("choices");
    event.seed = fields.number<std::uint64_t>("seed", 0);
  } else if (event.kind == Event::Kind::send) {
    event.replica = fields.number<std::size_t>("replica");
    event.to = fields.number<std::size_t>("to");
    event.payload = fields.one_of<Event::Payload>("payload", payload_names);
    event.index = fields.number<std::size_t>("index", 0);
    event.extra = fields.number<std::size_t>("extra", 0);
  } else {
    event.index = fields.number<std::size_t>("index", 0);
  }
  fields.expect_done();
  return event;
}

nlohmann::json parse_history(std::string_view text) {
  if (text.size() > max_history_bytes) refuse_history("it is larger than 16 MiB");
  try {
    return parse_json(text);
  } catch (const Error& error) {
    refuse_history(error.what());
  }
}

}  // namespace

std::string History::to_json() const {
  std::string text = "{\"subject\":" + dumped(subject) + ",\"seed\":" + std::to_string(seed) +
                     ",\"replicas\":" + std::to_string(replicas) + ",\"events\":[";
  for (const Event& event : events) text += (&event == events.data() ? "\n  " : ",\n  ") + dumped(tree_of(event));
  return text + "\n]}\n";
}

History History::from_json(std::string_view text) {
  nlohmann::json root = parse_history(text);
  Fields fields(root, "the top level");
  nlohmann::json listed = fields.array("events");
  History history{.subject = fields.text("subject"),
                  .seed = fields.number<std::uint64_t>("seed", 0),
                  .replicas = fields.number<std::size_t>("replicas", Options{}.replicas)};
  fields.expect_done();
  detail::check_bounds(history.replicas, listed.size());
  for (auto& event : listed) {
    history.events.push_back(event_from({event, "event " + std::to_string(history.events.size() + 1)}));
  }
  return history;
}

}  // namespace aunar::sim
