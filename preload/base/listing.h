/* Lists a folder of /proc, for the helper thread. */
#ifndef PROF_BASE_LISTING_H
#define PROF_BASE_LISTING_H

#include <stdbool.h>

/* Both are borrowed for the visit. */
typedef void listing_visitor(int folder_fd, const char *name, void *context);

/* Leaves out names that start with a dot. False if the folder cannot be opened. */
bool listing_walk(const char *path, listing_visitor *visit, void *context);

#endif
