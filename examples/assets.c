// Loads JSON Lines into a store, a document each, and finds those that match a filter.

#include <aunar/aunar.h>

#include <stdio.h>
#include <stdlib.h>

static void check(aunar_status status) {
  if (status == AUNAR_OK) return;
  fprintf(stderr, "%s\n", aunar_error_message());
  exit(1);
}

static aunar_status read_file(char* bytes, size_t* size, void* file) {
  *size = fread(bytes, 1, *size, file);
  return ferror(file) ? AUNAR_IO : AUNAR_OK;
}

int main(void) {
  aunar_store store;
  aunar_buffer overdue;
  FILE* lines = tmpfile();
  if (lines == NULL) return 1;
  fputs("{\"id\": 1, \"due\": \"2027-06-01\"}\n{\"id\": 2, \"due\": \"2026-11-30\"}\n", lines);
  rewind(lines);

  check(aunar_store_open("assets.db", AUNAR_CREATE_IF_MISSING, &store));
  check(aunar_store_import_lines(store, read_file, lines, "asset/{/id}", AUNAR_PLAIN, NULL, NULL));
  check(aunar_store_index(store, "due", "[\"/due\"]", "asset/"));
  check(aunar_store_find(store, "{\"/due\": {\"$lt\": \"2027-01-01\"}}", "{\"prefix\": \"asset/\"}", &overdue));
  puts(overdue.data);  // [{"name":"asset/2","value":{"due":"2026-11-30","id":2}}]

  aunar_buffer_free(&overdue);
  aunar_store_close(store);
  return fclose(lines);
}
