// The edits of `Transaction` that are inferred from JSON.

#include <aunar/document/transaction.hpp>

#include "document/edit/token.hpp"
#include "document/edit/transaction_paths.hpp"
#include "document/import/importer.hpp"

namespace aunar {
namespace detail {
namespace {

void update_reading(Editor& editor, const Token& token, const Json* base, Json& value, Syntax syntax,
                    const ImportOptions& options) {
  check_spelling_depth(value);
  const auto edit = [&](Editor& copy, Node& slot, const Saved* saved) {
    if (saved != nullptr && saved->syntax != syntax) {
      throw Error(ErrorCode::misuse, "the updates with one token must all be typed, or all be plain");
    }
    Importer(copy, syntax, options, Importer::Target::reading).run(slot, saved != nullptr ? &saved->json : base, value);
  };
  editor.atomically([&] { edit_as_read(editor, token, edit, Saved{value, syntax}); });
}

void import_at(Editor& editor, std::string_view path, const Json* base, Json& value, Syntax syntax,
               const ImportOptions& options) {
  edit_unless_same(editor, path, [&](Node& slot) {
    Importer(editor, syntax, options, Importer::Target::document).run(slot, base, value);
  });
}

}  // namespace
}  // namespace detail

void Transaction::update(const Token& token, Json value, Syntax syntax, const ImportOptions& options) {
  detail::update_reading(editor_, token, nullptr, value, syntax, options);
}

void Transaction::update_changes(const Token& token, const Json& base, Json value, Syntax syntax,
                                 const ImportOptions& options) {
  detail::update_reading(editor_, token, &base, value, syntax, options);
}

void Transaction::import_json(std::string_view path, Json value, Syntax syntax, const ImportOptions& options) {
  detail::import_at(editor_, path, nullptr, value, syntax, options);
}

void Transaction::import_json_text(std::string_view path, std::string_view json, Syntax syntax,
                                   const ImportOptions& options) {
  const detail::IndexedJson indexed(json);
  const std::optional<detail::JsonView> root = indexed.root();
  if (!root) return import_json(path, parse_json(json), syntax, options);
  detail::edit_unless_same(editor_, path, [&](detail::Node& slot) {
    detail::Importer(editor_, syntax, options, detail::Importer::Target::document).run(slot, *root);
  });
}

void Transaction::import_changes(std::string_view path, const Json& base, Json value, Syntax syntax,
                                 const ImportOptions& options) {
  detail::import_at(editor_, path, &base, value, syntax, options);
}

}  // namespace aunar
