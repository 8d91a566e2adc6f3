#include "ingest/shim_copy.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <zlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/permissions.h"
#include "ingest/shim_path.h"

static bool is_up_to_date(const char *copy, const struct stat *original)
{
    struct stat status;
    return lstat(copy, &status) == 0 && status.st_size == original->st_size &&
           clock_us_of(status.st_mtim) == clock_us_of(original->st_mtim);
}

static bool copy_whole(int from, const char *path)
{
    struct stat status;
    if (fstat(from, &status) != 0)
        return false;
    if (is_up_to_date(path, &status))
        return true;
    char *draft = memory_format("%s.XXXXXX", path);
    int to = mkostemp(draft, O_CLOEXEC);
    bool ok = to >= 0 && sendfile(to, from, NULL, (size_t)status.st_size) == status.st_size &&
              futimens(to, (struct timespec[]){status.st_atim, status.st_mtim}) == 0 &&
              fchmod(to, S_IRUSR | S_IRGRP | S_IROTH) == 0 && rename(draft, path) == 0;
    if (to >= 0 && !ok)
        unlink(draft);
    if (to >= 0)
        close(to);
    free(draft);
    return ok;
}

/* The copy stays after the run, for the programs that a daemon starts later. So it is kept out of
 * the temporary folder, where anyone could take its name once it had been cleared away. */
char *shim_copy_for_all_users(const char *shim)
{
    struct statvfs mount;
    if (geteuid() != 0 || permissions_let_all(shim, S_IROTH) ||
        !permissions_claim_folder(SHIM_COPY_FOLDER) || statvfs(SHIM_COPY_FOLDER, &mount) != 0 ||
        mount.f_flag & ST_NOEXEC)
        return NULL;
    char *folder =
        memory_format(SHIM_COPY_FOLDER "/%08lx", crc32_z(0, (const Bytef *)shim, strlen(shim)));
    char *copy = memory_format("%s/" SHIM_NAME, folder);
    int original = open(shim, O_RDONLY | O_CLOEXEC);
    if (original < 0 || !permissions_claim_folder(folder) || !copy_whole(original, copy)) {
        free(copy);
        copy = NULL;
    }
    if (original >= 0)
        close(original);
    free(folder);
    return copy;
}
