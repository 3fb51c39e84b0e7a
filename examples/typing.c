// Types into a text through a handle, with no delta for each keystroke.

#include <aunar/aunar.h>

#include <stdio.h>
#include <stdlib.h>

static void check(aunar_status status) {
  if (status == AUNAR_OK) return;
  fprintf(stderr, "%s\n", aunar_error_message());
  exit(1);
}

static aunar_status type(aunar_transaction tx, void* body) {
  return aunar_handle_splice(*(aunar_handle*)body, tx, 0, 0, "ha", 2);
}

int main(void) {
  aunar_document notes;
  aunar_buffer text;
  check(aunar_document_new(&notes));

  aunar_handle body;
  check(aunar_document_handle(notes, "/body", &body));
  for (int count = 0; count < 3; ++count) check(aunar_change(notes, type, &body, NULL));
  aunar_handle_close(body);

  check(aunar_get_bytes(notes, "/body", &text));
  puts(text.data);  // hahaha
  aunar_buffer_free(&text);
  aunar_document_close(notes);
  return 0;
}
