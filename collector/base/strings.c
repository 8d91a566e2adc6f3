#include "base/strings.h"

#include "base/numbers.h"

#include <ctype.h>
#include <string.h>

bool string_starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool string_ends_with(const char *string, const char *suffix)
{
    size_t length = strlen(string);
    size_t suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(string + length - suffix_length, suffix) == 0;
}

const char *path_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool string_starts_with_any(const char *string, const char *const *prefixes)
{
    for (; *prefixes; prefixes++) {
        if (string_starts_with(string, *prefixes))
            return true;
    }
    return false;
}

const char *string_among(const char *string, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (strcmp(string, words[i]) == 0)
            return words[i];
    }
    return NULL;
}

const char *string_past(const char *string, const char *prefix)
{
    return string + (string_starts_with(string, prefix) ? strlen(prefix) : 0);
}

bool string_cut_suffix(char *string, const char *suffix)
{
    bool has_suffix = string_ends_with(string, suffix);
    if (has_suffix)
        string[strlen(string) - strlen(suffix)] = '\0';
    return has_suffix;
}

bool path_is_standard(const char *path)
{
    return strcmp(path, "-") == 0;
}

char *path_from_url(char *url)
{
    const char *in = string_past(url, "file://");
    if (in == url)
        return url;
    uint8_t *out = (uint8_t *)url;
    for (; *in; in++, out++) {
        if (*in == '%' && isxdigit((unsigned char)in[1]) && isxdigit((unsigned char)in[2]))
            in += 2 * hex_to_bytes(in + 1, out, 1);
        else
            *out = (uint8_t)*in;
    }
    *out = '\0';
    return url;
}
