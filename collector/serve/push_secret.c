#include "serve/push_secret.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/text_file.h"

#define BEARER "Bearer "

enum { MAX_SECRET_BYTES = 16384 };

bool push_is_token(const char *string)
{
    const char *end = string;
    while (*end > ' ' && *end <= '~')
        end++;
    return end != string && !*end;
}

static bool take_only_line(struct text_file *file, const char *source, bool is_password,
                           char **secret, struct error *error)
{
    size_t count = 0;
    char *found = NULL;
    for (char *line; (line = text_file_next_line(file));) {
        count += *line != '\0';
        found = *line ? line : found;
    }
    if (count != 1)
        return error_set(error, "%s %s", source, count ? "has several lines" : "is empty");
    if (!is_password && strncasecmp(found, BEARER, strlen(BEARER)) == 0)
        found = string_trim(found + strlen(BEARER));
    *secret = memory_copy_string(found);
    return is_password || push_is_token(found) ||
           error_set(error, "%s holds a space or a character that no token has", source);
}

bool push_secret_read(const struct push_settings *settings, char **secret, struct error *error)
{
    *secret = NULL;
    const char *inherited = getenv(PUSH_SECRET_VARIABLE);
    if (!settings->secret_file && (!inherited || !*inherited)) {
        if (!settings->user)
            return true;
        error_set(error, "--push-user has no password");
        return error_advise(error, "Give it with --push-secret-file, or " PUSH_SECRET_VARIABLE ".");
    }
    /* The file is not named, in case its path is the secret itself, given by mistake. */
    const char *source = settings->secret_file ? "--push-secret-file" : PUSH_SECRET_VARIABLE;
    struct text_file file = {0};
    bool ok = true;
    if (!settings->secret_file) {
        text_add(&file.text, inherited);
    } else if (!text_file_read(&file, settings->secret_file, MAX_SECRET_BYTES, error)) {
        error_set(error, "%s cannot be read as a short text file", source);
        ok = error_advise(error, "Give the path of a file that this user may read.");
    }
    ok = ok && (take_only_line(&file, source, settings->user, secret, error) ||
                error_advise(error, "Put only the token in it, or the password of --push-user."));
    text_file_free(&file);
    return ok;
}
