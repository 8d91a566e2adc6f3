#include "ingest/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/strings.h"

enum {
    PRIVATE_MODE = S_IRUSR | S_IWUSR,
    OPEN_FLAGS = O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY,
    MAX_SUFFIX = 1000
};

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

bool destination_open(struct destination *destination, const char *pattern, const char *name,
                      uint32_t pid, const char *program, struct error *error)
{
    struct path_fields fields = {.name = name, .pid = pid, .time = time(NULL)};
    *destination = (struct destination){
        .path = output_path_expand(pattern, &fields), .descriptor = -1, .opened_at = fields.time};
    if (output_path_is_same(destination->path, program)) {
        error_set(error, "the recording would overwrite the program, %s", destination->path);
        return error_advise(error, "Name another file with -o, such as %s.prof.", name);
    }
    bool has_folder = output_path_make_folders(destination->path, &destination->folders);
    if (has_folder)
        create(destination);
    if (has_folder && destination->descriptor < 0 && errno == EEXIST) {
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
    output_path_drop_unused(&destination->folders);
    free(destination->path);
    *destination = (struct destination){0};
}
