#include <aunar/document/delta.hpp>
#include <aunar/document/json_text.hpp>

#include "codec/hash_chain.hpp"
#include "document/access.hpp"
#include "document/edit/write.hpp"
#include "document/facts/value.hpp"
#include "document/json/json_view.hpp"
#include "document/json/spelling.hpp"

namespace aunar {
namespace {

void hash_template(const Json& json, detail::HashChain& chain) {
  chain.byte((json.is_structured() ? 1 : 0) + (json.is_object() ? 1 : 0));
  if (!json.is_structured()) return chain.string(detail::encode_value(json, 0).view());
  chain.varint(json.size());
  for (auto entry = json.begin(); entry != json.end(); ++entry) {
    if (json.is_object()) chain.string(entry.key());
    hash_template(*entry, chain);
    chain.end_entry();
  }
}

void hash_template(const detail::JsonView& json, detail::HashChain& chain) {
  chain.byte((json.is_structured() ? 1 : 0) + (json.is_object() ? 1 : 0));
  if (!json.is_structured()) return chain.string(json.scalar().view());
  const detail::JsonView::Entries entries(json);
  chain.varint(entries.size());
  for (const detail::JsonView::Entry& entry : entries) {
    if (json.is_object()) chain.string(entry.key());
    hash_template(entry.value, chain);
    chain.end_entry();
  }
}

Writer template_writer(const auto& json, Syntax syntax) {
  // Must change if `write` ever numbers a value's facts differently, or one dot would name two facts.
  constexpr std::uint8_t numbering_scheme = 1;
  detail::HashChain chain;
  chain.byte(numbering_scheme);
  chain.byte(syntax == Syntax::typed ? 1 : 0);
  hash_template(json, chain);
  const Digest digest = chain.digest();
  return ByteReader(digest.bytes).fixed64();
}

/// Writes a template into an empty state, and returns the dots of that open change.
detail::Ranges write_template(detail::State& state, auto& json, Syntax syntax) {
  const detail::Clock stopped = [] { return 0; };
  detail::Editor editor(state, template_writer(json, syntax), stopped);
  editor.atomically([&] { detail::write(editor, state.root(), json, syntax); });
  detail::Ranges added;
  editor.finish(added);
  return added;
}

}  // namespace

Delta Delta::from_template(Json json, Syntax syntax) {
  detail::check_spelling_depth(json);
  detail::State state;
  return detail::Access::make_first_delta(state, write_template(state, json, syntax));
}

Delta detail::template_from_text(std::string text, Syntax syntax) {
  State state;
  Ranges added;
  if (const IndexedJson indexed(text); const std::optional<JsonView> root = indexed.root()) {
    added = write_template(state, *root, syntax);
  } else {
    return Delta::from_template(parse_json(text), syntax);
  }
  std::string().swap(text);
  return Access::make_first_delta(state, added);
}

void Delta::join(const Delta& other) {
  if (other.empty() || body_ == other.body_) return;
  if (empty()) {
    body_ = other.body_;
    return;
  }
  if (!body_->indexed || body_.use_count() > 1) {
    auto own = std::make_shared<detail::DeltaBody>();
    own->indexed =
        detail::Access::with_facts(*this, [](const auto& facts) { return std::make_unique<detail::State>(facts); });
    body_ = std::move(own);
  }
  detail::Access::with_facts(other, [&](const detail::Facts& facts) { body_->indexed->merge(facts); });
}

Delta Delta::difference(const Version& known) const {
  if (empty() || known.empty()) return *this;
  return detail::Access::make_delta([&](detail::Facts& facts) {
    if (body_->indexed) return extract_difference(*body_->indexed, known, facts);
    detail::Access::with_facts(*this,
                               [&](const detail::Facts& all) { extract_difference(detail::State(all), known, facts); });
  });
}

Version Delta::version() const {
  if (body_ && body_->indexed) return body_->indexed->context();
  Version version;
  if (body_) version.insert(std::span(body_->facts.context.data(), body_->facts.context.size()));
  return version;
}

Digest Delta::digest() const { return detail::Access::with_facts(*this, std::mem_fn(&detail::Facts::digest)); }

bool Delta::operator==(const Delta& other) const {
  return body_ == other.body_ || detail::Access::with_facts(*this, [&](const detail::Facts& ours) {
           return detail::Access::with_facts(other, [&](const detail::Facts& theirs) { return ours == theirs; });
         });
}

Bytes Delta::encode() const {
  if (body_ && !body_->encoded.empty()) return body_->encoded;
  return detail::Access::with_facts(*this, std::mem_fn(&detail::Facts::encode));
}

Delta Delta::decode(ByteView bytes, const Limits& limits) {
  return detail::Access::make_delta([&](detail::Facts& facts) { facts.decode(bytes, limits); });
}

}  // namespace aunar
