#include <aunar/store/stored_value.hpp>

#include <algorithm>

#include "document/access.hpp"
#include "document/read/render.hpp"
#include "document/replica.hpp"
#include "store/file/archive.hpp"
#include "store/live/open_document.hpp"
#include "store/value_layout.hpp"

namespace aunar::detail {
namespace {

// What a piece takes in the document beside its own bytes.
constexpr std::size_t piece_overhead = 32;
// Pieces are replaced by their join once the small ones outweigh the largest, and this too.
constexpr std::size_t least_worth_joining = 2048;

Json to_piece(const std::string& type, ByteView encoded) {
  std::vector<std::uint8_t> bytes(type.begin(), type.end());
  bytes.push_back(0);
  const std::string_view rest = as_chars(encoded);
  bytes.insert(bytes.end(), rest.begin(), rest.end());
  return Json::binary(std::move(bytes));
}

void each_piece(const std::vector<Value>& root, const std::string& type, FunctionRef<void(ByteView)> visit) {
  const std::string prefix = type + '\0';
  for (const Value& value : root) {
    if (value.kind != Kind::set) continue;
    for (const Json& member : value.json) {
      if (!member.is_binary()) continue;
      const ByteView piece = std::as_bytes(std::span(member.get_binary()));
      if (as_chars(piece).starts_with(prefix)) visit(piece.subspan(prefix.size()));
    }
  }
}

std::vector<std::string> value_types(const Document& document) {
  std::vector<std::string> types;
  for (const Extension& extension : document.extensions("")) {
    if (extension.tag == value_type_tag && !extension.bytes.empty()) types.emplace_back(as_chars(extension.bytes));
  }
  return types;
}

}  // namespace

std::string type_of(const Document& document) {
  if (document.empty()) return "";
  const std::vector<std::string> types = value_types(document);
  // Where a value met a document, it opens as that too, and shows the conflict.
  const bool is_document = types.empty() || !conflicts(Access::replica(document).state, "", Syntax::plain).empty();
  return is_document ? std::string(Delta::type_name) : types.front();
}

void expect_stored_type(const Document& document, std::string_view name, std::string_view type) {
  const std::string held = type_of(document);
  if (held.empty() || held == type || std::ranges::count(value_types(document), type) > 0) return;
  throw Error(ErrorCode::wrong_kind, "\"" + std::string(name) + "\" has the type " + held +
                                         ", and cannot be opened as the type " + std::string(type));
}

void ValuePieces::count(ByteView piece) {
  total_bytes_ += piece.size() + piece_overhead;
  largest_bytes_ = std::max(largest_bytes_, piece.size());
}

void ValuePieces::forget_pieces() noexcept {
  joined_.clear();
  total_bytes_ = largest_bytes_ = 0;
}

void ValuePieces::catch_up(const Document& document) {
  if (version_ == document.version()) return;
  expect_stored_type(document, document_.name(), type_);
  const bool grew = version_ && document.version().covers(*version_) && !document.empty();
  version_.reset();
  std::unordered_set<std::string> before;
  if (grew) {
    before.swap(joined_);
  } else {
    clear();
  }
  forget_pieces();
  each_piece(document.get(""), type_, [&](ByteView piece) {
    std::string digest = Digest::of(piece).hex();
    if (!before.contains(digest)) join(piece, own_data);
    joined_.insert(std::move(digest));
    count(piece);
  });
  version_ = document.version();
}

void ValuePieces::read(FunctionRef<void()> use) {
  document_.visit([&](const Document& document) {
    catch_up(document);
    use();
  });
}

void ValuePieces::change(FunctionRef<Bytes(Writer)> mutate) {
  document_.open_->change([&](Document& document, BeforeCommit before) {
    catch_up(document);
    version_.reset();
    Bytes piece = mutate(document.writer());
    const bool first = document.empty();
    const auto add_piece = [&](Transaction& tx) {
      count(piece);
      if (total_bytes_ - largest_bytes_ > std::max(largest_bytes_, least_worth_joining)) {
        each_piece(tx.get(""), type_, [&](ByteView old) { tx.discard("", to_piece(type_, old)); });
        piece = whole();
        forget_pieces();
        count(piece);
      }
      joined_.insert(Digest::of(piece).hex());
      tx.add("", to_piece(type_, piece));
      const ByteView name = as_bytes(type_);
      if (first) set_own_extension(tx, "", {.tag = value_type_tag, .bytes = Bytes(name.begin(), name.end())});
    };
    if (!piece.empty()) document.change(add_piece, UndoStep::none, before);
    version_ = document.version();
  });
}

Subscription ValuePieces::subscribe(std::function<void(Origin)> listener) {
  return document_.subscribe("", [listener = std::move(listener)](const Event& event) { listener(event.origin); });
}

}  // namespace aunar::detail
