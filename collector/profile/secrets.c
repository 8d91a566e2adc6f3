#include "profile/secrets.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/memory.h"
#include "base/strings.h"

#define SEPARATORS " \t\r\n'\"&;?{},"

enum { MIN_TOKEN_BYTES = 16, MAX_NAME_BYTES = 128 };

static bool ends_in_word(const char *name, const char *word)
{
    size_t length = strlen(name);
    size_t word_length = strlen(word);
    if (length < word_length || strcasecmp(name + length - word_length, word) != 0)
        return false;
    const char *start = name + length - word_length;
    return start == name || !isalpha((unsigned char)start[-1]) ||
           (isupper((unsigned char)*start) && islower((unsigned char)start[-1]));
}

/* "--db-password", "API_KEY", "Authorization"; but not "--passes" or "--token-file". */
static bool is_secret_name(const char *start, size_t length)
{
    static const char *const parts[] = {"password",   "passwd",     "passphrase",    "secret",
                                        "apikey",     "credential", "authorization", "requirepass",
                                        "masterauth", "storepass",  "accesskey",     "authtoken"};
    static const char *const endings[] = {"token", "key",    "pass", "pwd",      "pw",
                                          "auth",  "cookie", "sig",  "signature"};
    static const char *const harmless_endings[] = {"file", "path", "dir", "stdin"};
    char name[MAX_NAME_BYTES] = {0};
    size_t kept = length < sizeof name ? length : sizeof name - 1;
    memcpy(name, start + length - kept, kept);
    for (size_t i = 0; i < LENGTH_OF(harmless_endings); i++) {
        if (ends_in_word(name, harmless_endings[i]))
            return false;
    }
    for (size_t i = 0; i < LENGTH_OF(parts); i++) {
        if (strcasestr(name, parts[i]))
            return true;
    }
    for (size_t i = 0; i < LENGTH_OF(endings); i++) {
        if (ends_in_word(name, endings[i]))
            return true;
    }
    return false;
}

static bool is_token(const char *word)
{
    static const char *const prefixes[] = {
        "ghp_",     "gho_",     "ghs_", "ghu_", "github_pat_", "glpat-", "xoxb-", "xoxp-", "sk-",
        "sk_live_", "sk_test_", "AKIA", "ASIA", "AIza",        "eyJ",    "hf_",   NULL};
    return string_starts_with_any(word, prefixes) &&
           strnlen(word, MIN_TOKEN_BYTES) == MIN_TOKEN_BYTES;
}

static const char *password_flag_of(const char *program)
{
    static const char *const flags[][2] = {
        {"mysql", "-p"},     {"mysqldump", "-p"},       {"mysqladmin", "-p"},
        {"mariadb", "-p"},   {"sshpass", "-p"},         {"mongosh", "-p"},
        {"redis-cli", "-a"}, {"redis-benchmark", "-a"}, {"curl", "-u"},
    };
    for (size_t i = 0; i < LENGTH_OF(flags); i++) {
        if (strcmp(path_base_name(program), flags[i][0]) == 0)
            return flags[i][1];
    }
    return NULL;
}

/* Where the secret of "NAME=secret", "--env=NAME=secret" or "pass:secret" starts; or NULL. */
static const char *assigned_secret(const char *word)
{
    for (const char *name = word;;) {
        size_t length = strcspn(name, "=:");
        if (!name[length])
            return NULL;
        const char *value = name + length + 1;
        if ((is_secret_name(name, length) && *value != ':') || is_token(value))
            return value;
        name = value;
    }
}

/* Whether the word, such as "--password" or "Bearer", announces that a secret comes next. */
static bool announces_secret(const char *word)
{
    return (word[0] == '-' && !strchr(word, '=') && is_secret_name(word, strlen(word))) ||
           strcasecmp(word, "bearer") == 0;
}

static void mask_from(struct secrets *secrets, struct text *masked, const char *word,
                      const char *secret)
{
    text_add_bytes(masked, word, (size_t)(secret - word));
    if (*secret)
        text_add(masked, SECRETS_MASK);
    else
        secrets->value_follows = true;
}

static void mask_word(struct secrets *secrets, struct text *masked, const char *word)
{
    const char *secret = assigned_secret(word);
    const char *flag = password_flag_of(word);
    bool is_scheme = strcasecmp(word, "bearer") == 0 || strcasecmp(word, "basic") == 0 ||
                     strcasecmp(word, "token") == 0;
    if (secrets->value_follows && (is_scheme || strcmp(word, ":") == 0)) {
        text_add(masked, word);
    } else if (secrets->value_follows || is_token(word)) {
        secrets->value_follows = false;
        text_add(masked, SECRETS_MASK);
    } else if (secret) {
        mask_from(secrets, masked, word, secret);
    } else if (secrets->password_flag && string_starts_with(word, secrets->password_flag)) {
        mask_from(secrets, masked, word, word + strlen(secrets->password_flag));
    } else {
        text_add(masked, word);
        secrets->value_follows = announces_secret(word);
    }
    if (flag)
        secrets->password_flag = flag;
    else if (secrets->password_flag && strcmp(word, "--user") == 0)
        secrets->value_follows = true;
}

/* Copies the argument with a mask for the user and password of each URL. */
static char *mask_url_credentials(const char *argument)
{
    struct text masked = {0};
    for (const char *scheme_end; (scheme_end = strstr(argument, "://"));) {
        const char *authority = scheme_end + strlen("://");
        text_add_bytes(&masked, argument, (size_t)(authority - argument));
        const char *at_sign = memrchr(authority, '@', strcspn(authority, "/ \t\n"));
        if (at_sign)
            text_add(&masked, SECRETS_MASK);
        argument = at_sign ? at_sign : authority;
    }
    text_add(&masked, argument);
    return text_take(&masked);
}

/* How far a word runs. A secret in quotes runs to the closing one, spaces and all. */
static size_t word_length(const struct secrets *secrets, const char *start, const char *next)
{
    if (secrets->value_follows && next > start && (next[-1] == '"' || next[-1] == '\'') &&
        *next != ':')
        return (size_t)(strchrnul(next, next[-1]) - next);
    return strcspn(next, secrets->value_follows ? " \t\r\n'\"" : SEPARATORS);
}

static void mask_words(struct secrets *secrets, struct text *masked, const char *script)
{
    for (const char *next = script; *next;) {
        size_t gap = strspn(next, SEPARATORS);
        text_add_bytes(masked, next, gap);
        next += gap;
        size_t length = word_length(secrets, script, next);
        if (!length)
            break;
        char *word = memory_copy_start(next, length);
        mask_word(secrets, masked, word);
        next += length;
        /* A key of a JSON object. */
        if (string_starts_with(next, "\":") && is_secret_name(word, length))
            secrets->value_follows = true;
        free(word);
    }
}

void secrets_mask(struct secrets *secrets, struct text *masked, const char *argument)
{
    bool is_value = secrets->value_follows && !string_starts_with(argument, "--");
    secrets->value_follows = false;
    if (is_value) {
        text_add(masked, SECRETS_MASK);
        return;
    }
    char *plain = mask_url_credentials(argument);
    /* In a flag of its own, everything after the sign is the secret. */
    const char *secret = assigned_secret(plain);
    if (plain[0] == '-' && secret && *secret && secret <= plain + strcspn(plain, SEPARATORS))
        mask_from(secrets, masked, plain, secret);
    else
        mask_words(secrets, masked, plain);
    if (string_ends_with(plain, "="))
        secrets->value_follows = false;
    free(plain);
}
