/* Questions about plain C strings and paths. */
#ifndef PROF_BASE_STRINGS_H
#define PROF_BASE_STRINGS_H

#include <stdbool.h>
#include <stddef.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

bool string_starts_with(const char *string, const char *prefix);
bool string_ends_with(const char *string, const char *suffix);

/* The prefixes end with NULL. */
bool string_starts_with_any(const char *string, const char *const *prefixes);

/* The word that equals the string, or NULL. */
const char *string_among(const char *string, const char *const *words, size_t count);

/* The string without the prefix, if it has it. */
const char *string_past(const char *string, const char *prefix);

/* Shortens the string in place, and says whether it had the suffix. */
bool string_cut_suffix(char *string, const char *suffix);

/* What follows the last slash. */
const char *path_base_name(const char *path);

/* "-", which stands for standard input or output. */
bool path_is_standard(const char *path);

/* Turns a file:// URL into its path, in place, and leaves any other string alone. */
char *path_from_url(char *url);

#endif
