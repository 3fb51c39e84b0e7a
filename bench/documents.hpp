#pragma once

// Short ways to write and read a document.

#include "bench.hpp"

#include <aunar/document/document.hpp>

#include <string>
#include <vector>

namespace aunar::bench {

inline double size_of(const Bytes& bytes) { return static_cast<double>(bytes.size()); }

inline Json content(const Document& document) { return document.to_json("", OnConflict::fail); }

/// `prefix` with 0, with 1 and so on, made ahead so that making them is not timed.
inline std::vector<std::string> numbered(const std::string& prefix, std::size_t count) {
  std::vector<std::string> strings;
  strings.reserve(count);
  for (std::size_t i = 0; i < count; ++i) strings.push_back(prefix + std::to_string(i));
  return strings;
}

template <class Value>
Delta set(Document& document, std::string_view path, Value&& value) {
  return document.change([&](Transaction& tx) { tx.set(path, std::forward<Value>(value)); });
}

}  // namespace aunar::bench
