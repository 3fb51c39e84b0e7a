#include "files/text/json_text.hpp"

#include <aunar/error.hpp>
#include <aunar/limits.hpp>

#include <boost/unordered/unordered_flat_set.hpp>

#include <ranges>

#include "document/json/parsing.hpp"
#include "files/text/trivia.hpp"

namespace aunar::detail {

/// Notes where each value stands, from the parser's events. It stops at whatever `parse_json` would refuse.
class JsonText::Indexer {
 public:
  Indexer(std::string_view strict, std::deque<Place>& places)
      : text_(strict), furthest_(strict.begin()), places_(places) {}

  bool run() {
    return text_.find('\0') == std::string_view::npos && !text_.starts_with(utf8_mark) &&
           Json::sax_parse(WatchedInput{text_.begin(), &furthest_}, WatchedInput{text_.end(), &furthest_}, this);
  }

  bool null() { return add(read_size()); }
  bool boolean(bool /*value*/) { return add(read_size()); }
  bool number_integer(std::int64_t /*value*/) { return add_number(); }
  bool number_unsigned(std::uint64_t /*value*/) { return add_number(); }
  bool number_float(double /*value*/, const std::string& token) { return !is_integer_token(token) && add_number(); }
  bool string(const std::string& /*value*/) { return add(read_size()); }
  static bool binary(const Json::binary_t& /*value*/) { return false; }

  bool start_object(std::size_t /*size*/) { return open(); }
  bool key(const std::string& /*name*/) {
    done_ = read_size();
    return true;
  }
  bool end_object() { return close(); }
  bool start_array(std::size_t /*size*/) { return open(); }
  bool end_array() { return close(); }
  static bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const Json::exception& /*error*/) {
    return false;
  }

 private:
  [[nodiscard]] std::uint32_t read_size() const { return static_cast<std::uint32_t>(furthest_ - text_.begin()); }
  [[nodiscard]] std::uint32_t count() const { return static_cast<std::uint32_t>(places_.size()); }

  bool add(std::uint32_t end) {
    std::size_t begin = skip_blanks(text_, done_);
    if (text_[begin] == ',' || text_[begin] == ':') begin = skip_blanks(text_, begin + 1);
    places_.push_back({static_cast<std::uint32_t>(begin), end, count() + 1});
    done_ = end;
    return true;
  }

  /// The parser has read one character more, unless the text ended.
  bool add_number() {
    const char last = text_[read_size() - 1];
    return add(read_size() - (last >= '0' && last <= '9' ? 0 : 1));
  }

  bool open() {
    open_.push_back(count());
    return add(read_size()) && open_.size() <= max_nesting;
  }

  bool close() {
    Place& place = places_[open_.back()];
    place.end = done_ = read_size();
    place.next = count();
    open_.pop_back();
    return true;
  }

  std::string_view text_;
  std::string_view::iterator furthest_;
  std::deque<Place>& places_;
  std::vector<std::uint32_t> open_;
  /// The end of the last event's token.
  std::uint32_t done_ = 0;
};

JsonText::JsonText(std::string_view text)
    : byte_order_mark_(text.starts_with(utf8_mark) ? utf8_mark : ""), text_(text.substr(byte_order_mark_.size())) {
  if (text.size() > UINT32_MAX) throw Error(ErrorCode::limit, "it is larger than the limit of 4 GiB");
  const std::string strict = strict_json(text_);
  if (Indexer(strict, places_).run()) return;
  places_.clear();
  try {
    std::ignore = parse_json(strict);
  } catch (const Error& error) {
    // Here comments are allowed, so one that the parser meets has no end.
    const std::string message = error.what();
    const std::size_t cause = message.find("JSON allows no comments");
    if (cause == std::string::npos) throw;
    throw Error(error.code(),
                message.substr(0, cause) + "this comment is never closed, or starts with neither // nor /*");
  }
  throw Error(ErrorCode::invalid_input, "line 1, column 1: it has a second byte-order mark; remove it");
}

Inside JsonText::inside(const Written& container) {
  if (!container.is_container()) return {};
  const Place& place = container.file_->places_[container.index_];
  return container.file_->read_inside(container.index_ + 1, place.begin + 1, place.end - 1);
}

Inside JsonText::read_inside(std::uint32_t index, std::size_t begin, std::size_t end) const {
  Inside inside;
  std::size_t count = 0;
  for (std::uint32_t i = index; i < places_.size() && places_[i].begin < end; i = places_[i].next) ++count;
  inside.entries.reserve(count);

  for (std::size_t at = skip_blanks(text_, begin); at < end; at = skip_blanks(text_, begin)) {
    TextEntry& entry = inside.entries.emplace_back();
    entry.lead_ = static_cast<std::uint32_t>(at - begin);
    entry.begin_ = &text_[at];
    begin = skip_comment(text_, at);
    if (begin == at) {
      entry.value_ = Written(*this, index);
      begin = places_[index].end;
      index = places_[index].next;
    }
    entry.size_ = static_cast<std::uint32_t>(begin - at);
    if (!entry.value_) continue;
    const std::size_t next = skip_trivia(text_, begin);
    inside.trailing_comma = next < end && text_[next] == ',';
    if (!inside.trailing_comma) continue;
    entry.rest_ = static_cast<std::uint32_t>(next - begin);
    begin = next + 1;
  }
  inside.tail = text_.substr(begin, end - begin);
  return inside;
}

Json Written::json() const { return parse_json(strict_json(text())); }

std::string_view TextEntry::key() const noexcept {
  return text().substr(0, value_ && value_.text().data() != begin_ ? skip_string(text(), 0) : 0);
}

std::string_view TextEntry::middle() const noexcept {
  return text().substr(key().size(), size_ - key().size() - value_.text().size());
}

std::string TextEntry::name() const {
  const std::string_view spelled = key();
  if (spelled.find('\\') != std::string_view::npos) return parse_json(spelled).get<std::string>();
  return std::string(spelled.substr(1, spelled.size() - 2));
}

std::vector<Written> Inside::values() const {
  std::vector<Written> all;
  all.reserve(entries.size());
  for (const TextEntry& entry : entries) {
    if (entry.value()) all.push_back(entry.value());
  }
  return all;
}

std::vector<const TextEntry*> Inside::members() const {
  std::vector<const TextEntry*> all;
  boost::unordered_flat_set<std::string> names;
  for (const TextEntry& entry : std::views::reverse(entries)) {
    if (entry.value() && (entry.key().empty() || names.insert(entry.name()).second)) all.push_back(&entry);
  }
  std::ranges::reverse(all);
  return all;
}

}  // namespace aunar::detail
