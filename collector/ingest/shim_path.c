#include "ingest/shim_path.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/array.h"
#include "base/memory.h"
#include "base/permissions.h"
#include "base/strings.h"
#include "ingest/listener.h"

static char *find_near_self(struct error *error)
{
    static const char *const places[] = {"", "../lib/", "../lib/prof/"};
    char self[PATH_MAX] = {0};
    if (readlink("/proc/self/exe", self, sizeof self - 1) <= 0) {
        error_set(error, "cannot tell where prof is: %s", strerror(errno));
        error_advise(error, "Mount /proc.");
        return NULL;
    }
    int folder_length = (int)(path_base_name(self) - self);
    for (size_t i = 0; i < LENGTH_OF(places); i++) {
        char *guess = memory_format("%.*s%s" SHIM_NAME, folder_length, self, places[i]);
        char *path = access(guess, R_OK) == 0 ? realpath(guess, NULL) : NULL;
        free(guess);
        if (path)
            return path;
    }
    error_set(error, "cannot find " SHIM_NAME " in %.*s, or in ../lib/ from there", folder_length,
              self);
    error_advise(error, "Keep the two together, or run `make install` again.");
    return NULL;
}

static bool links_to(const char *link, const char *target)
{
    char found[PATH_MAX] = {0};
    return (symlink(target, link) == 0 || errno == EEXIST) &&
           readlink(link, found, sizeof found - 1) > 0 && strcmp(found, target) == 0;
}

/* The link stays after the run: a daemon that outlives it still has the link in LD_PRELOAD, and the
 * loader would complain on the stderr of every program that it starts. */
static char *link_from_plain_path(const char *shim, struct error *error)
{
    char *folder = memory_format("%s/prof-shim-%u", listener_temporary_folder(), geteuid());
    char *link =
        memory_format("%s/%08lx-" SHIM_NAME, folder, crc32_z(0, (const Bytef *)shim, strlen(shim)));
    if (!permissions_claim_folder(folder) || !links_to(link, shim)) {
        error_set(error, "LD_PRELOAD cannot hold the path %s, and %s is not fit for a link to it",
                  shim, folder);
        error_advise(error, "Set TMPDIR to a folder of your own, or move prof to a path with no "
                            "space, colon or dollar sign.");
        free(link);
        link = NULL;
    }
    free(folder);
    return link;
}

char *shim_path_find(struct error *error)
{
    char *shim = find_near_self(error);
    if (!shim || !strpbrk(shim, " :$"))
        return shim;
    char *link = link_from_plain_path(shim, error);
    free(shim);
    return link;
}

char *shim_path_before(const char *shim, const char *others)
{
    return others && *others ? memory_format("%s:%s", shim, others) : memory_copy_string(shim);
}
