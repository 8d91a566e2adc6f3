/* Masks the parts of a command line that look like passwords, keys and tokens.
 * The shim calls it for its own file, and the collector for all that it writes or shows.
 * It allocates nothing, and its time is linear in the length of the arguments. */
#ifndef PROF_WIRE_SECRETS_H
#define PROF_WIRE_SECRETS_H

#include <stddef.h>

#define SECRETS_MASK "***"

/* No result is longer than this many times the arguments. */
enum { SECRETS_MAX_GROWTH = 3 };

/* Each argument ends in a zero byte, though the last need not. Copies them with a mask from each
 * secret to the end of its argument, since nothing else says where a secret ends. What does not
 * fit is cut. Gives the length of the copy. */
size_t secrets_mask(const char *arguments, size_t length, char *masked, size_t room_bytes);

#endif
