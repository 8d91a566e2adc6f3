/* What the modes of files and folders allow to other users. */
#ifndef PROF_BASE_PERMISSIONS_H
#define PROF_BASE_PERMISSIONS_H

#include <stdbool.h>
#include <sys/types.h>

/* Whether every user can reach the path, and has these of the S_IRWXO rights there. */
bool permissions_let_all(const char *path, mode_t rights);

/* Makes a folder that all can read, unless it exists. False if any other user could write to it. */
bool permissions_claim_folder(const char *folder);

#endif
