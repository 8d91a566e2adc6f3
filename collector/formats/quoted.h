/* Strings for writers that stream their JSON. */
#ifndef PROF_FORMATS_QUOTED_H
#define PROF_FORMATS_QUOTED_H

#include <stdio.h>

#include "profile/code.h"

/* Clean text (base/text.h) as a JSON string, with its quotes. */
void quoted_write(FILE *out, const char *string);

/* The members `file` and `line`, if they are known, each after a comma. */
void quoted_write_declaration(FILE *out, const struct function *function);

#endif
