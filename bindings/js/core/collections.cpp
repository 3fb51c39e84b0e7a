// What JavaScript asks of a store's documents to list, find and import them. Each must be held.

#include "common/options.hpp"
#include "replica.hpp"

namespace aunar::bindings {

template <>
inline constexpr std::string_view noun<detail::Filter> = "filter";

namespace {

/// Null for one that cannot be read.
Json describe(MemoryStore& store, std::string_view name) {
  const Document* const document = store.readable(name);
  if (document == nullptr) return {};
  return {{"version", binary_of(document->version().encode())},
          {"conflicts", document->conflicts().size()},
          {"empty", document->empty()},
          {"deleted", detail::is_deleted(document->version())}};
}

/// `[paths, [[low, high], ...]]`, or null.
Json plan(const detail::Filter& filter, const Json& paths) {
  const auto plan = filter.plan(index_of(paths, "").paths);
  if (!plan) return {};
  const auto pair_of = [](const detail::KeyRange& keys) {
    return Json::array({binary_of(keys.low), binary_of(keys.high)});
  };
  return Json::array({plan->paths, array_of(plan->ranges, pair_of)});
}

/// A line's name and its value. With no pattern, it is one that `exportLines` writes.
std::pair<std::string, Json> read_line(std::string_view line, std::string_view pattern) {
  Json value = parse_json(line);
  if (!pattern.empty()) {
    std::string name = detail::NamePattern(pattern).name_of(value);
    return {std::move(name), std::move(value)};
  }
  if (!value.is_object() || value.size() != 2 || !value.contains("value") || !value["name"].is_string()) {
    throw Error(ErrorCode::invalid_input, R"(it is not {"name":TEXT,"value":...}, as an export has it. )"
                                          "Other records need a pattern for their names, such as asset/{/id}");
  }
  return {value["name"].get<std::string>(), std::move(value["value"])};
}

/// Unless it is to be `kept`, this only throws what the import would.
void import_line(Held<MemoryStore> store, std::string_view line, std::string_view pattern, Syntax syntax,
                 const Json& keys, bool kept) {
  auto named = read_line(line, pattern);
  const auto import = [&](Transaction& tx) {
    tx.import_json("", std::move(named.second), syntax, {.keys = record_keys(keys)});
    if (!kept) throw Abandoned();
  };
  try {
    Replica(store, named.first).edit(import, UndoStep::separate);
  } catch (const Abandoned&) {  // NOLINT(bugprone-empty-catch): the transaction has been taken back.
  }
}

void add_finding() {
  using Filter = Held<detail::Filter>;
  add_call("newFilter", [](const Json& filter, Path sort) {
    std::ignore = detail::sort_key(Document(), sort, false);  // It refuses a malformed path.
    return hold<detail::Filter>(filter);
  });
  add_close<detail::Filter>("closeFilter");
  add_call("plan", [](Filter filter, const Json& paths) { return plan(*filter, paths); });
  add_call("rank", [](Filter filter, Held<MemoryStore> store, std::string_view name, Path sort, bool descending) {
    const Document* const document = store->readable(name);
    if (document == nullptr || !filter->matches(*document)) return Json();
    return binary_of(sort.empty() ? Bytes() : detail::sort_key(*document, sort, descending));
  });
  add_call("checkIndex", [](const Json& paths) { detail::check_index_paths(index_of(paths, "").paths); });
  add_call("indexKeys", [](Held<MemoryStore> store, std::string_view name, const Json& paths) {
    const Document* const document = store->readable(name);
    return document == nullptr ? Json::array()
                               : array_of(detail::index_keys(*document, index_of(paths, "").paths), binary_of);
  });
}

}  // namespace

void add_collection_calls() {
  add_finding();
  add_call("describe", [](Held<MemoryStore> store, std::string_view name) { return describe(*store, name); });
  add_call("checkPattern", [](std::string_view pattern) { std::ignore = detail::NamePattern(pattern); });
  add_call("nameOfLine", [](std::string_view line, std::string_view pattern) {
    std::string name = read_line(line, pattern).first;
    detail::check_document_name(name);
    return name;
  });
  add_call("importLine", [](Held<MemoryStore> store, std::string_view line, std::string_view pattern, Syntax syntax,
                            const Json& keys, bool kept) { import_line(store, line, pattern, syntax, keys, kept); });
}

}  // namespace aunar::bindings
