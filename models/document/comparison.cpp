#include "models/document/comparison.hpp"

#include "models/document/expect.hpp"
#include "models/document/reader.hpp"

namespace aunar::sim::model {
namespace {

/// The path with the counters taken out of its ids. The generator's keys have no colon.
std::string without_counters(std::string path) {
  for (auto colon = path.find(':'); colon != std::string::npos; colon = path.find(':', colon)) {
    path.erase(colon, path.find('/', colon) - colon);
  }
  return path;
}

/// Conflicts without what is not specified: the counters in ids, and the writers and order of remains.
Json comparable(std::vector<Conflict> conflicts) {
  for (Conflict& conflict : conflicts) {
    conflict.path = without_counters(conflict.path);
    if (conflict.kind != ConflictKind::removed) continue;
    for (Value& remains : conflict.values) {
      remains.writers.clear();
      sort_sides(remains.json);
    }
    std::ranges::sort(conflict.values, {}, [](const Value& remains) { return remains.json.dump(); });
  }
  return spell(conflicts);
}

void expect_same_path(const Document& document, const std::string& path, const Slot& slot) {
  const auto values = values_in(slot, {Syntax::plain});
  expect_same("get " + path + " gives", spell(document.get(path)), spell(values));
  expect_same("picking at " + path + " gives", document.to_json(path, OnConflict::pick),
              json_of(slot, {Syntax::plain, OnConflict::pick}));

  std::set<Json> found;
  std::set<Json> wanted;
  for (const Extension& extension : document.extensions(path)) found.insert(Json{extension.tag, extension.bytes.at(0)});
  for (const FactPtr& extension : slot.extensions) wanted.insert(extension->content);
  expect_same("the extensions at " + path + " are", found, wanted);

  const Value& last = values.back();
  if (last.kind == Kind::list) expect_same("the size of " + path + " is", document.size(path), last.json.size());
  if (last.kind != Kind::text) return;
  for (const Unit unit : {Unit::code_points, Unit::utf8, Unit::utf16}) {
    expect_same("the size of " + path + " is", document.size(path, unit),
                length_in(unit, last.json.get<std::string>()));
  }
}

}  // namespace

void expect_same_reads(const Document& document, const State& model, std::size_t choice) {
  const Slot root = gather(model);
  expect_same("it reads", document.to_json("", OnConflict::mark, Syntax::typed), json_of(root));
  expect_same("its conflicts are", comparable(document.conflicts("", Syntax::typed)), comparable(conflicts_in(root)));
  expect(document.empty() != shows(root, Remains::shown), "it is empty when it has no value and no conflict");

  std::vector<std::pair<std::string, const Slot*>> paths;
  each_path(root, [&](const std::string& path, const Slot& slot) { paths.emplace_back(path, &slot); });
  if (paths.empty()) return;
  const auto& [path, slot] = paths[choice % paths.size()];
  expect_same_path(document, path, *slot);
}

std::optional<std::string> path_in_model(const State& model, const std::string& path) {
  std::set<std::string> matches;
  for (const Conflict& conflict : conflicts_in(gather(model))) {
    if (without_counters(conflict.path) == without_counters(path)) matches.insert(conflict.path);
  }
  return matches.size() == 1 ? std::optional(*matches.begin()) : std::nullopt;
}

}  // namespace aunar::sim::model
