#include <aunar/document/handle.hpp>

#include "document/access.hpp"
#include "document/read/pointer.hpp"

namespace aunar {
namespace {

std::string under(std::string path, std::string_view token) {
  detail::append_token(path, token);
  return path;
}

}  // namespace

void Handle::splice(Transaction& tx, std::size_t at, std::size_t deleted, std::string_view text, Unit unit) {
  tx.splice(path_, at, deleted, text, unit);
}

void Handle::set(Transaction& tx, std::string_view key, Json value, Syntax syntax) {
  tx.set(under(path_, key), std::move(value), syntax);
}

void Handle::set_string(Transaction& tx, std::string_view key, std::string_view value) {
  tx.set(under(path_, key), value);
}

void Handle::remove(Transaction& tx, std::string_view key) { tx.remove(under(path_, key)); }

void Handle::insert(Transaction& tx, std::size_t index, Json value, Syntax syntax) {
  tx.insert(under(path_, std::to_string(index)), std::move(value), syntax);
}

void Handle::remove(Transaction& tx, std::size_t index) { tx.remove(under(path_, std::to_string(index))); }

void Handle::move(Transaction& tx, Handle& list, std::size_t index) {
  tx.move(path_, under(list.path_, std::to_string(index)));
}

}  // namespace aunar
