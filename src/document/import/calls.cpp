// The edits of `Transaction` that are inferred from JSON.

#include <aunar/document/transaction.hpp>

#include "document/edit/token.hpp"
#include "document/edit/transaction_paths.hpp"
#include "document/import/import.hpp"

namespace aunar {

using detail::Node;

void Transaction::update(const Token& token, Json value, Syntax syntax) {
  editor_.atomically([&] {
    edit_as_read(editor_, token,
                 [&](detail::Editor& copy, Node& slot) { detail::import_json(copy, slot, value, syntax); });
  });
}

void Transaction::import_json(std::string_view path, Json value, Syntax syntax) {
  edit_unless_same(editor_, path, [&](Node& slot) { detail::import_json(editor_, slot, value, syntax); });
}

void Transaction::import_changes(std::string_view path, const Json& base, Json value, Syntax syntax) {
  edit_unless_same(editor_, path, [&](Node& slot) { detail::import_changes(editor_, slot, base, value, syntax); });
}

}  // namespace aunar
