#include "base/permissions.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READABLE_FOLDER = S_IRWXU | S_IRGRP | S_IXGRP | S_IROTH | S_IXOTH };

static bool has_rights(const char *path, mode_t rights)
{
    struct stat status;
    return stat(path, &status) == 0 && (status.st_mode & rights) == rights;
}

bool permissions_let_all(const char *path, mode_t rights)
{
    char *real = realpath(path, NULL);
    bool lets_all = real && has_rights(real, rights);
    for (char *slash; lets_all && (slash = strrchr(real, '/')) > real;) {
        *slash = '\0';
        lets_all = has_rights(real, S_IXOTH);
    }
    free(real);
    return lets_all;
}

bool permissions_claim_folder(const char *folder)
{
    struct stat status;
    if (mkdir(folder, READABLE_FOLDER) == 0)
        chmod(folder, READABLE_FOLDER);
    return lstat(folder, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
           !(status.st_mode & (S_IWGRP | S_IWOTH));
}
