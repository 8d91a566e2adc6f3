#include "ingest/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"

enum {
    PRIVATE_MODE = S_IRUSR | S_IWUSR,
    OPEN_FLAGS = O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY,
    MAX_SUFFIX = 1000,
    MAX_NAME_BYTES = 64
};

static bool skip(const char **next, const char *field)
{
    bool is_there = string_starts_with(*next, field);
    *next += is_there ? strlen(field) : 0;
    return is_there;
}

static void add_name(struct text *path, const char *name)
{
    for (size_t i = 0; name[i] && i < MAX_NAME_BYTES; i++) {
        bool is_plain = name[i] > ' ' && name[i] <= '~' && (i || name[i] != '-');
        text_add_bytes(path, is_plain ? &name[i] : "_", 1);
    }
}

/* In UTC, as the shim writes it. */
static void add_timestamp(struct text *path)
{
    char stamp[sizeof "20240131-235959"];
    time_t now = time(NULL);
    text_add_bytes(path, stamp, strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", gmtime(&now)));
}

static char *expand(const char *pattern, const char *name, uint32_t pid)
{
    struct text path = {0};
    for (const char *next = pattern; *next;) {
        if (skip(&next, "{name}"))
            add_name(&path, name);
        else if (skip(&next, "{pid}"))
            text_format(&path, "%u", pid);
        else if (skip(&next, "{timestamp}"))
            add_timestamp(&path);
        else
            text_add_bytes(&path, next++, 1);
    }
    return text_take(&path);
}

static void create(struct destination *destination)
{
    destination->descriptor = open(destination->path, OPEN_FLAGS | O_CREAT | O_EXCL, PRIVATE_MODE);
    destination->was_created = destination->descriptor >= 0;
}

static void create_with_suffix(struct destination *destination)
{
    char *wanted = memory_copy_string(destination->path);
    const char *extension = string_ends_with(wanted, ".prof") ? ".prof" : "";
    int stem_length = (int)(strlen(wanted) - strlen(extension));
    int suffix = 2;
    do {
        free(destination->path);
        destination->path = memory_format("%.*s-%d%s", stem_length, wanted, suffix, extension);
        create(destination);
    } while (destination->descriptor < 0 && errno == EEXIST && ++suffix <= MAX_SUFFIX);
    free(wanted);
}

static bool is_same_file(const char *path, const char *other_path)
{
    struct stat first;
    struct stat second;
    return other_path && stat(path, &first) == 0 && stat(other_path, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool destination_open(struct destination *destination, const char *pattern, const char *name,
                      uint32_t pid, const char *program, struct error *error)
{
    *destination = (struct destination){.path = expand(pattern, name, pid), .descriptor = -1};
    if (is_same_file(destination->path, program)) {
        error_set(error, "the recording would overwrite the program, %s", destination->path);
        return error_advise(error, "Name another file with -o, such as %s.prof.", name);
    }
    create(destination);
    if (destination->descriptor < 0 && errno == EEXIST) {
        if (strcmp(destination->path, pattern) != 0)
            create_with_suffix(destination);
        else /* Without O_NONBLOCK, a pipe that no one reads would hang here. */
            destination->descriptor = open(destination->path, OPEN_FLAGS | O_NONBLOCK);
    }
    struct stat status;
    if (destination->descriptor < 0 || fstat(destination->descriptor, &status) != 0) {
        error_set(error, "cannot write %s: %s", destination->path, strerror(errno));
        return error_advise(error, "Name a file in a folder that you can write to, with -o.");
    }
    fcntl(destination->descriptor, F_SETFL, O_APPEND);
    destination->is_regular = S_ISREG(status.st_mode);
    return true;
}

void destination_claim(struct destination *destination)
{
    destination->is_claimed = true;
    if (destination->is_regular && ftruncate(destination->descriptor, 0) == 0)
        fchmod(destination->descriptor, PRIVATE_MODE);
}

void destination_close(struct destination *destination)
{
    if (!destination->path)
        return;
    if (destination->was_created && !destination->is_claimed)
        unlink(destination->path);
    if (destination->descriptor >= 0)
        close(destination->descriptor);
    free(destination->path);
    *destination = (struct destination){0};
}
