/* What the readers of JSON formats share. A value of the wrong kind fails the importer, and gives
 * zero or an empty one, so a reader checks for failure once in each loop. */
#ifndef PROF_IMPORT_DOCUMENT_H
#define PROF_IMPORT_DOCUMENT_H

#include <jansson.h>

#include "base/text_file.h"
#include "import/importer.h"

/* Whether it starts as an object, and has the key at any depth. Give the key with its quotes. */
bool document_has_key(const struct text_file *head, const char *quoted_key);

/* The same, for one that starts as a list of objects. */
bool document_lists_key(const struct text_file *head, const char *quoted_key);

/* Ends a list of objects that its writer left open, as a tracer may. */
void document_close_list(struct text_file *file);

/* NULL on failure. The file's text is released. */
json_t *document_parse(struct importer *importer, struct text_file *file);

/* `what` names the value in an error. */
double document_number(struct importer *importer, const json_t *value, const char *what);
uint32_t document_index(struct importer *importer, const json_t *value, const char *what);
const json_t *document_array(struct importer *importer, const json_t *object, const char *key);

/* For members that may be absent: "", and 0. */
const char *document_string(const json_t *object, const char *key);
uint32_t document_line(const json_t *object, const char *key, int first_line);

#endif
