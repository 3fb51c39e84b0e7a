#include "models/document/mirror.hpp"

#include "models/document/expect.hpp"
#include "models/document/reader.hpp"

namespace aunar::sim::model {
namespace {

/// A conflict that only shifts with its list element neither closes nor opens, so indexes and ids are left out.
/// The generator's keys end in no digit.
Conflict without_indexes(Conflict conflict) {
  std::string path;
  for (Json::json_pointer rest(conflict.path); !rest.empty(); rest.pop_back()) {
    path.insert(0, rest.back().back() >= '0' && rest.back().back() <= '9' ? "/*" : child_path("", rest.back()));
  }
  conflict.path = std::move(path);
  return conflict;
}

}  // namespace

Mirror::Mirror(Document& document, std::string path, Unit unit) : path_(std::move(path)), unit_(unit) {
  subscription_ = document.subscribe(path_, [this](const Event& event) { take(event); }, unit);
}

void Mirror::take(const Event& event) {
  try {
    expect(!event.edits.empty() || !event.opened.empty() || !event.closed.empty(), "an event says something");
    for (const Edit& edit : event.edits) apply(edit);
    for (const Conflict& closed : event.closed) {
      const auto text = [](const Conflict& conflict) { return spell(conflict).dump(); };
      const auto open = std::ranges::find(conflicts_, text(without_indexes(closed)), text);
      if (open == conflicts_.end()) throw Broken(spell(closed).dump() + " closed, and was not open");
      conflicts_.erase(open);
    }
    std::ranges::transform(event.opened, std::back_inserter(conflicts_), without_indexes);
  } catch (const std::exception& error) {
    if (!fault_.empty()) return;
    fault_ = "an event at \"" + path_ + "\" does not fit " + view_.dump() + ": " + error.what() + "; its edits:";
    for (const Edit& edit : event.edits) fault_ += " " + to_patch(edit).dump();
  }
}

void Mirror::apply(const Edit& edit) {
  expect(edit.path.starts_with(path_), "edits are at or under the subscription's path");
  if (edit.kind != EditKind::splice) {
    const Json::json_pointer pointer(edit.path);
    expect(edit.kind != EditKind::set || edit.replaces == view_.contains(pointer), "`replaces` is right");
    view_.patch_inplace(Json::array({to_patch(edit)}));
    return;
  }
  auto& text = view_.at(Json::json_pointer(edit.path)).get_ref<std::string&>();
  const auto from = code_points_before(text, edit.at, unit_);
  const auto to = code_points_before(text, edit.at + edit.deleted, unit_);
  expect(from && to, "a splice starts and ends between code points");
  const auto points = code_points(text);
  text.clear();
  for (std::size_t i = 0; i < *from; ++i) text += points[i];
  text += edit.value.get<std::string>();
  for (std::size_t i = *to; i < points.size(); ++i) text += points[i];
}

void Mirror::compare(const Document& document) const {
  if (!fault_.empty()) throw Broken(fault_);
  Json view = Json::object();
  if (!document.get(path_).empty()) view[Json::json_pointer(path_)] = document.to_json(path_, OnConflict::mark);
  expect_same("the mirror of \"" + path_ + "\" reads", view_, view);
  std::vector<Conflict> open = document.conflicts(path_);
  std::ranges::transform(open, open.begin(), without_indexes);
  expect_same("events at \"" + path_ + "\" left the conflicts", spell(conflicts_), spell(open));
}

}  // namespace aunar::sim::model
