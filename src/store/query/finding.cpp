// A store's `find`, and the calls that manage its indexes.

#include <aunar/store/store.hpp>

#include "document/facts/value.hpp"
#include "store/live/open_document.hpp"
#include "store/query/search.hpp"

namespace aunar {

std::vector<Found> Store::find(const Query& query) const {
  std::vector<Found> all;
  find(query, [&](Found found) { all.push_back(std::move(found)); });
  return all;
}

void Store::find(const Query& query, FunctionRef<void(Found)> visit) const {
  const auto engine = open_->flushed();
  detail::Search search(*engine, query, detail::Search::packed);
  search.catch_up();
  search.take_news([&](const std::string& name, const Bytes&, const Bytes& value) {
    visit({name, detail::Search::unpacked(value)});
  });
}

void Store::index(std::string_view name, const Index& index) {
  if (name.empty() || name.size() > max_name_bytes) {
    throw Error(ErrorCode::invalid_input, "an index's name has from 1 to " + std::to_string(max_name_bytes) + " bytes");
  }
  detail::check_utf8(name, "an index's name");
  detail::check_utf8(index.prefix, "an index's prefix");
  detail::check_index_paths(index.paths);
  const auto engine = open_->flushed();
  engine->session().transact(detail::Intent::write, [&] { engine->indexes().add(std::string(name), index); });
}

void Store::remove_index(std::string_view name) {
  const auto engine = open_->flushed();
  engine->session().transact(detail::Intent::write, [&] {
    if (engine->indexes().remove(std::string(name))) return;
    throw Error(ErrorCode::not_found, "there is no index \"" + std::string(name) + "\"");
  });
}

std::map<std::string, Index> Store::indexes() const {
  const auto engine = open_->flushed();
  std::map<std::string, Index> all;
  engine->session().transact(detail::Intent::read, [&] { all = engine->indexes().list(); });
  return all;
}

}  // namespace aunar
