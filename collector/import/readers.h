/* The readers of other tools' formats, each in a file of its name. import.c holds their table.
 * A recogniser is given the start of a file, which may end in mid-line, and may use it up. */
#ifndef PROF_IMPORT_READERS_H
#define PROF_IMPORT_READERS_H

#include "base/text_file.h"
#include "import/importer.h"

bool folded_recognise(struct text_file *head);
bool folded_read(struct importer *importer, struct text_file *file);

#endif
