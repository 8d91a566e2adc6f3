/* The file that a recording goes to. Until it is claimed, a file that was there is untouched. */
#ifndef PROF_INGEST_DESTINATION_H
#define PROF_INGEST_DESTINATION_H

#include <stdint.h>

#include "base/error.h"
#include "ingest/output_path.h"

struct destination {
    char *path;
    struct made_folders folders;
    time_t opened_at; /* Its {timestamp}. */
    int descriptor;
    bool was_created;
    bool is_regular;
    bool is_claimed;
};

/* Makes missing folders. A path with {name}, {pid} or {timestamp} never replaces a file: it gets a
 * suffix. `program` is the command's own file, which is refused; it may be NULL. */
bool destination_open(struct destination *destination, const char *pattern, const char *name,
                      uint32_t pid, const char *program, struct error *error);

/* Empties the file and makes it private. */
void destination_claim(struct destination *destination);

/* Removes a file that was created and never claimed, and the folders made for it. */
void destination_close(struct destination *destination);

#endif
