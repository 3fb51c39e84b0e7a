#pragma once

// What the model reads as: values in canonical order, JSON and conflicts.

#include "models/document/tree.hpp"

#include <aunar/document/position.hpp>

namespace aunar::sim::model {

struct Lens {
  Syntax syntax = Syntax::typed;
  OnConflict policy = OnConflict::mark;
  Remains remains = Remains::hidden;
};

/// Containers that are equal and so show once, by dot. The last stands for them all.
using Equals = std::vector<const Container*>;

/// The containers that show in a slot, in canonical order.
[[nodiscard]] std::vector<Equals> shown_containers(const Slot& slot, Remains remains = Remains::hidden);
/// Those of them that were added to, if they are several: their additions overlap.
[[nodiscard]] Equals overlapping(Equals equals);
/// The one of this kind that edits and indexes go to, or none.
[[nodiscard]] Equals addressed(const Slot& slot, Kind kind);

[[nodiscard]] std::vector<Value> values_in(const Slot& slot, Lens lens = {});
/// A slot where nothing shows reads as `{}`, as the root does.
[[nodiscard]] Json json_of(const Slot& slot, Lens lens = {});
/// In typed JSON, in no order. Elements that no index reaches are named by the model's own dots.
[[nodiscard]] std::vector<Conflict> conflicts_in(const Slot& root);
/// Visits each slot in which something shows, and that a pointer of keys and indexes reaches.
void each_path(const Slot& root, FunctionRef<void(const std::string&, const Slot&)> visit);

/// The kind that typed JSON spells.
[[nodiscard]] Kind kind_of(const Json& typed);
/// A key as typed JSON spells it, and back.
[[nodiscard]] std::string typed_key(const std::string& key);
[[nodiscard]] std::string plain_key(const std::string& key);
/// `path` and one more key.
[[nodiscard]] std::string child_path(const std::string& path, const std::string& key);
[[nodiscard]] std::string id_of(Dot element);

/// UTF-8, cut into its code points.
[[nodiscard]] std::vector<std::string> code_points(std::string_view text);
[[nodiscard]] std::size_t length_in(Unit unit, std::string_view text);
/// How many code points of `text` come before `offset`. Nothing if that is inside one, or past the end.
[[nodiscard]] std::optional<std::size_t> code_points_before(std::string_view text, std::size_t offset, Unit unit);

}  // namespace aunar::sim::model
