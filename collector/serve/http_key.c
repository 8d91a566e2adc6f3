/* The key that every request needs. */
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>

#include "base/strings.h"
#include "base/text_file.h"
#include "serve/http_access.h"

#define MAKE_A_KEY "`openssl rand -hex 16` makes one; or leave --key-file out."

enum { RANDOM_BYTES = 16, KEY_FILE_MAX_BYTES = 1 << 16 };

static bool generate(struct http_key *key, struct error *error)
{
    unsigned char bytes[RANDOM_BYTES];
    if (getrandom(bytes, sizeof bytes, 0) != sizeof bytes) {
        error_set(error, "cannot make a key: %s", strerror(errno));
        return error_advise(error, "Give one with --key-file.");
    }
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(&key->text[2 * i], sizeof "ff", "%02x", bytes[i]);
    return true;
}

static const char *next_entry(struct text_file *file)
{
    const char *line = text_file_next_line(file);
    while (line && (!*line || string_starts_with(line, "# ")))
        line = text_file_next_line(file);
    return line;
}

/* What is wrong with the file, or NULL. It never quotes the key. */
static const char *take_key(struct http_key *key, struct text_file *file)
{
    const char *line = next_entry(file);
    if (!line)
        return "holds no key";
    if (next_entry(file))
        return "holds more than one line";
    size_t length = strlen(line);
    for (size_t i = 0; i < length; i++) {
        if (!isascii(line[i]) || !isgraph((unsigned char)line[i]))
            return "holds a space, or a character that a header cannot carry";
    }
    if (length < HTTP_KEY_MIN_BYTES)
        return "holds a key that is short enough to guess";
    if (length > HTTP_KEY_MAX_BYTES)
        return "holds a key that is too long";
    memcpy(key->text, line, length + 1);
    return NULL;
}

bool http_key_load(struct http_key *key, const char *path, struct error *error)
{
    *key = (struct http_key){0};
    if (!path)
        return generate(key, error);
    struct text_file file = {0};
    bool is_read = text_file_read(&file, path, KEY_FILE_MAX_BYTES, error);
    const char *fault = is_read ? take_key(key, &file) : NULL;
    text_file_free(&file);
    if (is_read && !fault)
        return true;
    if (fault)
        error_set(error, "%s %s", path, fault);
    return error_advise(error, "A key is one line of %d to %d ASCII characters. " MAKE_A_KEY,
                        HTTP_KEY_MIN_BYTES, HTTP_KEY_MAX_BYTES);
}

bool http_key_matches(const struct http_key *key, const char *offered)
{
    struct http_key padded = {0};
    if (!offered || strlen(offered) > HTTP_KEY_MAX_BYTES)
        return false;
    /* An address turns the plus signs of a base64 key into spaces, which no key has. */
    for (size_t i = 0; offered[i]; i++)
        padded.text[i] = (char)(offered[i] == ' ' ? '+' : offered[i]);
    volatile unsigned difference = 0;
    for (size_t i = 0; i < sizeof padded.text; i++)
        difference |= (unsigned char)(padded.text[i] ^ key->text[i]);
    return difference == 0;
}
