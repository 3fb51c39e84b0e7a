#pragma once

#include <aunar/document/transaction.hpp>

#include "document/edit/editor.hpp"
#include "document/import/pairing.hpp"
#include "document/json/json_view.hpp"
#include "document/json/spelling.hpp"

namespace aunar::detail {

/// Applies the difference between two JSON values, and consumes the new one. With no base, the old one is what the
/// document holds, and the calls below are given null for it.
class Importer {
 public:
  /// What is being edited.
  enum class Target {
    document,
    /// A copy of what a read saw. A base is then a view of just that, and remains were not shown to the caller.
    reading,
  };

  Importer(Editor& editor, Syntax syntax, const ImportOptions& options, Target target) noexcept
      : editor_(editor), syntax_(syntax), options_(options), target_(target) {}

  /// As `Transaction::import_json` or, with a base, `import_changes`.
  void run(Node& slot, const Json* base, Json& json);
  /// As `Transaction::import_json_text`, in a document.
  void run(Node& slot, const JsonView& json);
  /// `import_changes` for a caller that never repeats one. A null `base` had nothing, so nothing is removed.
  void run_once(Node& slot, const Json* base, Json& json);

 private:
  class ListImport;
  class TreeImport;

  // importer.cpp: slots, values, maps, counters and sets.
  [[nodiscard]] static bool begin(const Node& slot, const Json* base, const Json& json);
  void report_kept();
  void apply_unless_repeated(Node& slot, const Json& base, Json& json);
  void make_equal(Node& slot, Json& json);
  /// A null `base` had nothing here.
  void apply(Node& slot, const Json* base, Json& json);
  void apply_to_reading(Node& slot, const Json* base, Json& json);
  void overwrite(Node& slot, Json& json);
  void erase(Node& slot);
  void remove_equal(Node& slot, const Json& old);
  void edit(const Occupant& occupant, const Json* base, Json& json);
  void edit_value(const Occupant& occupant, const Json& json);
  void edit_counter(Node& counter, const Json& held, const Json* base, const Json& json);
  void edit_node(TreeNode& node, const Json* base, Json& object);
  /// Of a node of a tree, this leaves the children alone.
  void edit_map(Node& slot, const Json* base, Json& object);
  /// `stays` is given each key as it is spelled.
  void erase_other_keys(Node& map, FunctionRef<bool(const std::string&)> stays);
  void edit_set(Node& set, const Json& held, const Json* base, const Json& array);
  // view_import.cpp.
  void make_equal(Node& slot, const JsonView& json);
  void edit_map(Node& slot, const JsonView::Entries& members);
  // text_import.cpp, marks_import.cpp, list_import.cpp and tree_import.cpp.
  void edit_text(Node& text, const std::string& held, const std::string* base, const std::string& wanted,
                 bool spells_marks);
  void edit_marks(Node& text, const Json& held, const Json* base, const Json& json);
  void edit_list(const Occupant& list, const Json& held, const Json* base, Json& array);
  void edit_nodes(Node& list, Json held, const Json* base, Json nodes);

  [[nodiscard]] Json view(const Node& slot) const;
  [[nodiscard]] Json view(const Occupant& occupant) const;
  [[nodiscard]] bool same(const Json& left, const Json& right) const {
    return identical(left, right, options_.numbers_by_value ? Numbers::by_value : Numbers::by_spelling);
  }
  [[nodiscard]] std::optional<Occupant> find_equal(const Occupants& occupants, const Json& json) const;
  /// The content of `json`, if `occupant` can be made equal to it and keep its kind. A text's is all of `json`,
  /// with its marks.
  template <class J>
  [[nodiscard]] J* content_for(const Occupant& occupant, J& json) const;
  [[nodiscard]] const std::string& characters_of(const Json& text) const {
    return spelled(text, syntax_).content->get_ref<const std::string&>();
  }
  [[nodiscard]] std::optional<Payload> as_bytes_value(const Json& json) const;

  Editor& editor_;
  Syntax syntax_;
  const ImportOptions& options_;
  Target target_;
  /// The slots where one side's removal met the other's edit.
  std::vector<const Node*> kept_;
};

}  // namespace aunar::detail
