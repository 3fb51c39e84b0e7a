#pragma once

#include "models/document/facts.hpp"

#include <aunar/document/document.hpp>

namespace aunar::sim::model {

/// Throws `Broken` unless the document has the model's JSON and conflicts. At one path, which `choice` picks, it also
/// compares every other way to read.
void expect_same_reads(const Document& document, const State& model, std::size_t choice);

/// The model's name for the path of one of the document's conflicts, since each has its own dots for elements' ids.
/// Nothing if two conflicts differ in those alone.
[[nodiscard]] std::optional<std::string> path_in_model(const State& model, const std::string& path);

}  // namespace aunar::sim::model
