/* The readers of other tools' formats, each in a file of its name. import.c holds their table.
 * A recogniser is given the start of a file, which may end in mid-line, and may use it up. */
#ifndef PROF_IMPORT_READERS_H
#define PROF_IMPORT_READERS_H

#include "base/text_file.h"
#include "import/importer.h"

bool pprof_recognise(struct text_file *head);
bool pprof_read(struct importer *importer, struct text_file *file);

bool chrome_trace_recognise(struct text_file *head);
bool chrome_trace_read(struct importer *importer, struct text_file *file);

bool heapprofile_recognise(struct text_file *head);
bool heapprofile_read(struct importer *importer, struct text_file *file);

bool speedscope_recognise(struct text_file *head);
bool speedscope_read(struct importer *importer, struct text_file *file);

bool cpuprofile_recognise(struct text_file *head);
bool cpuprofile_read(struct importer *importer, struct text_file *file);

bool callgrind_recognise(struct text_file *head);
bool callgrind_read(struct importer *importer, struct text_file *file);

bool perf_script_recognise(struct text_file *head);
bool perf_script_read(struct importer *importer, struct text_file *file);

bool folded_recognise(struct text_file *head);
bool folded_read(struct importer *importer, struct text_file *file);

#endif
