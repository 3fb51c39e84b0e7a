#pragma once

#include "document/edit/editor.hpp"
#include "document/json/marks_spelling.hpp"
#include "document/state/mark_index.hpp"

// The edits of marks, and what typing does to them. Positions count items.

namespace aunar::detail {

/// As `Transaction::mark` or, with no value, `unmark`. The range is in the text.
void set_mark(Editor& editor, Node& text, const SpelledMark& mark);
/// Gives a range just these attributes, which are marks of that range.
void set_attributes(Editor& editor, Node& text, std::size_t from, std::size_t to,
                    const std::vector<SpelledMark>& wanted);

/// `Editor::splice`, for a word that is rewritten: the new text takes each mark that all the old had, but for a
/// block's.
void splice_keeping_marks(Editor& editor, Node& text, std::size_t index, std::size_t deleted,
                          std::string_view inserted);

/// Before these characters are deleted: removes the marks that lie on one of them and have no inside, as a block's do.
void drop_marks_on(Editor& editor, Node& text, DotRange deleted);
/// Inserts items that are anchored at this position, so that just the marks that grow there take them in.
Dot type_among_marks(Editor& editor, Node& text, std::size_t index, const ItemsView& items);

/// Removes the marks of one text of a slot or, if `text` is null, of all.
void remove_marks(Editor& editor, const Node& slot, const Node* text);

}  // namespace aunar::detail
