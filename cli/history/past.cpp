#include "history/past.hpp"

#include "stores.hpp"

#ifdef AUNAR_WITH_NET
#include "net/server_history.hpp"
#endif

namespace aunar::cli {
namespace {

void refuse_link_flags(const Arguments& arguments) {
  for (const std::string flag : {"--ca", "--timeout"}) {
    if (arguments.has(flag)) throw UsageError(flag + " would do nothing here: it is for --from");
  }
}

}  // namespace

Command with_server_flags(Command command) {
#ifdef AUNAR_WITH_NET
  add_server_history_parameters(command);
#endif
  return command;
}

History history_of(const Arguments& arguments) {
  const Store store = open_store(arguments, OpenMode::read_only);
#ifdef AUNAR_WITH_NET
  if (arguments.has("--from")) return server_history(arguments);
#endif
  refuse_link_flags(arguments);
  const StoredDocument document = store.document(document_name(arguments));
  if (store.documents({{document.name()}}).empty())
    document.view([&](const Document& empty) { expect_not_deleted(arguments, empty); });
  return document.history();
}

void read_document(const Arguments& arguments, std::string_view path, FunctionRef<void(const Document&)> read) {
  if (arguments.has("--at")) return read(history_of(arguments).at(arguments.text("--at")));
  if (arguments.has("--from")) throw UsageError("--from reads a server's history, and so needs --at");
  refuse_link_flags(arguments);
  open_store(arguments, OpenMode::read_only)
      .document(document_name(arguments))
      .view_at(path, [&](const Document& document) {
        expect_not_deleted(arguments, document);
        read(document);
      });
}

}  // namespace aunar::cli
