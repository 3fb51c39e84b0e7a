// Two replicas in C edit apart, merge, and show the conflict.

#include <aunar/aunar.h>

#include <stdio.h>
#include <stdlib.h>

static void check(aunar_status status) {
  if (status == AUNAR_OK) return;
  fprintf(stderr, "error: %s\n", aunar_error_message());
  exit(1);
}

static aunar_status paint(aunar_transaction tx, void* json) { return aunar_tx_set(tx, "/color", json, AUNAR_PLAIN); }

int main(void) {
  aunar_document phone, laptop;
  aunar_buffer delta, colors;
  check(aunar_document_new(&phone));
  check(aunar_document_new(&laptop));
  check(aunar_change(phone, paint, "\"red\"", &delta));
  check(aunar_change(laptop, paint, "\"blue\"", NULL));

  check(aunar_merge(laptop, delta.data, delta.size, NULL));
  check(aunar_get(laptop, "/color", AUNAR_PLAIN, &colors));
  puts(colors.data);  // ["blue","red"]

  aunar_buffer_free(&delta);
  aunar_buffer_free(&colors);
  aunar_document_close(phone);
  aunar_document_close(laptop);
  return 0;
}
