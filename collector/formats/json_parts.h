/* What the JSON of every command is made of. Whatever is added belongs to the document. */
#ifndef PROF_FORMATS_JSON_PARTS_H
#define PROF_FORMATS_JSON_PARTS_H

#include <jansson.h>

#include "formats/format.h"

/* By enum language. */
extern const char *const json_language_names[];

/* An object that has its `schema`. Finishing writes and frees it. */
json_t *json_document_new(void);
void json_document_finish(json_t *root, FILE *out);

void put(json_t *object, const char *key, json_t *value);
void put_number(json_t *object, const char *key, int64_t value);
json_t *put_object(json_t *object, const char *key);
json_t *put_array(json_t *object, const char *key);

/* What is unknown is null, and not an empty string or a line 0. */
void put_string(json_t *object, const char *key, const char *value);
void put_if(json_t *object, const char *key, bool is_known, int64_t value);
void put_place(json_t *object, const char *file, uint32_t line);

/* For a string that is not yet clean text. An empty one stays a string. */
void put_clean(json_t *object, const char *key, const char *raw);

/* Rounded up, so that only an exact figure has none. One with no bound is null. */
void put_error(json_t *object, const char *key, double error);

/* Its name, file, line, via and caller. */
void put_site(json_t *object, const struct code *code, const struct site *site);

json_t *append_object(json_t *array);
json_t *append_process(json_t *array, const struct profile *profile, const struct process *process);
void append_warning(json_t *array, const struct warning *warning);

#endif
