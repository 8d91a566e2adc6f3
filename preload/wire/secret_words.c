#include "wire/secret_words.h"

#include <string.h>

enum { ENTRY_BYTES = 24, MIN_TOKEN_BYTES = 16 };

/* A list ends with an empty entry. It holds no pointers, which every process would relocate. */
typedef char entry[ENTRY_BYTES];

static size_t length_of(struct word word)
{
    return (size_t)(word.end - word.start);
}

/* How much of the word `text` covers, if the word starts with it; or 0. A small letter of `text`
 * also matches its capital. */
static size_t match(struct word word, const char *text)
{
    size_t at = 0;
    for (; text[at]; at++) {
        if (at == length_of(word))
            return 0;
        char seen = word.start[at];
        if (seen != text[at] && !(secret_words_is_capital(seen) && seen - 'A' + 'a' == text[at]))
            return 0;
    }
    return at;
}

static size_t match_any(struct word word, const entry *list)
{
    size_t length = 0;
    for (; **list && !length; list++)
        length = match(word, *list);
    return length;
}

/* As at "key" in "api_key" and "apiKey", but not in "monkey". */
static bool starts_part(struct word word, const char *at)
{
    return at == word.start || !secret_words_is_letter(at[-1]) ||
           (secret_words_is_capital(*at) && !secret_words_is_capital(at[-1]));
}

static bool has_last_part(struct word word, const entry *list)
{
    for (; **list; list++) {
        size_t length = strlen(*list);
        if (length <= length_of(word) && match((struct word){word.end - length, word.end}, *list) &&
            starts_part(word, word.end - length))
            return true;
    }
    return false;
}

static bool has_first_part(struct word word, const entry *list)
{
    while (word.start < word.end && *word.start == '-')
        word.start++;
    size_t length = match_any(word, list);
    return length && length < length_of(word) &&
           (!secret_words_is_letter(word.start[length]) || starts_part(word, word.start + length));
}

static bool contains(struct word word, const entry *list)
{
    for (; word.start < word.end; word.start++) {
        if (match_any(word, list))
            return true;
    }
    return false;
}

bool secret_words_is_name(struct word word)
{
    static const entry anywhere[] = {"password",  "passwd",      "passphrase",    "secret",
                                     "apikey",    "credential",  "authorization", "requirepass",
                                     "storepass", "masterauth",  "accesskey",     "authtoken",
                                     "keypass",   "private_key", "privatekey",    ""};
    static const entry endings[] = {"token", "tokens",  "key", "keys",      "pass",   "pwd",
                                    "pw",    "auth",    "sig", "signature", "cookie", "cookies",
                                    "psk",   "sshpass", "jwt", "bearer",    "creds",  ""};
    static const entry places[] = {"file", "path", "dir", "stdin", ""};
    static const entry counts[] = {"max", "min", "num", ""};
    /* One of several: "API_KEY_2". */
    while (word.end > word.start && !secret_words_is_letter(word.end[-1]))
        word.end--;
    if (has_last_part(word, places))
        return false;
    return (has_last_part(word, endings) && !has_first_part(word, counts)) ||
           contains(word, anywhere);
}

bool secret_words_is_announcement(struct word word)
{
    static const entry switches[] = {"no", "ask", "skip", ""};
    static const entry keywords[] = {
        "bearer", "password", "identified", "requirepass", "masterauth", "aws_secret_access_key",
        "AUTH",   ""};
    if (*word.start == '-')
        return !has_first_part(word, switches) && secret_words_is_name(word);
    return match_any(word, keywords) == length_of(word);
}

bool secret_words_is_user(struct word word)
{
    static const entry endings[] = {"user", "username", "userpwd", "login", "cert", ""};
    return has_last_part(word, endings);
}

bool secret_words_is_token(struct word word)
{
    static const entry prefixes[] = {"ghp_",        "gho_",     "ghs_",     "ghu_",  "ghr_",
                                     "github_pat_", "glpat-",   "xoxb-",    "xoxp-", "sk-",
                                     "sk_live_",    "sk_test_", "rk_live_", "AKIA",  "ASIA",
                                     "AIza",        "eyJ",      "hf_",      ""};
    bool has_prefix = false;
    for (const entry *prefix = prefixes; **prefix && length_of(word) >= MIN_TOKEN_BYTES; prefix++)
        has_prefix |= **prefix == *word.start && memcmp(word.start, *prefix, strlen(*prefix)) == 0;
    if (!has_prefix)
        return match(word, "-----BEGIN");
    /* A file such as "hf_download_model.py" has no random part. */
    for (const char *next = word.start; next < word.end; next++) {
        if (secret_words_is_digit(*next) || secret_words_is_capital(*next))
            return true;
    }
    return false;
}

struct secret_flags secret_words_flags_of(struct word program)
{
    enum { MAX_LETTERS = 7 };
    enum form { EXACT, FAMILY, EXACT_WITH_WORDS };
    static const struct {
        entry name;
        char letters[MAX_LETTERS + 1];
        enum form form;
    } tools[] = {
        {"ab", "ACP", EXACT},
        {"bcp", "P", EXACT},
        {"curl", "bEuU", EXACT},
        {"ipmitool", "kPy", EXACT},
        {"ldappasswd", "asw", EXACT},
        {"ldap", "w", FAMILY},
        {"login", "p", EXACT}, /* As in "docker login". */
        {"mariadb", "p", FAMILY},
        {"mongo", "p", FAMILY},
        {"mosquitto_", "P", FAMILY},
        {"mysql", "p", FAMILY},
        {"openssl", "kK", EXACT_WITH_WORDS},
        {"redis-benchmark", "a", EXACT},
        {"redis-cli", "a", EXACT},
        {"smbclient", "U", EXACT},
        {"sqlcmd", "PzZ", EXACT},
        {"ssh-keygen", "NP", EXACT},
        {"sshpass", "p", EXACT},
        {"unzip", "P", EXACT},
        {"useradd", "p", EXACT},
        {"usermod", "p", EXACT},
        {"valkey-", "a", FAMILY},
        {"zip", "P", EXACT},
        {"7z", "p", FAMILY},
    };
    for (size_t i = 0; i < sizeof tools / sizeof *tools; i++) {
        size_t length = match(program, tools[i].name);
        if (length == length_of(program) ||
            (length && tools[i].form == FAMILY && !memchr(program.start, '.', length_of(program))))
            return (struct secret_flags){tools[i].letters, tools[i].form == EXACT_WITH_WORDS};
    }
    return (struct secret_flags){"", false};
}
