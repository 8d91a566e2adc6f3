/* An argument may itself be a script, a header or a URL, so each is read word by word. */
#include "wire/secrets.h"

#include <stdint.h>
#include <string.h>

#include "wire/secret_words.h"

#define BLANKS " \t\r\n"

enum expectation { EXPECT_NOTHING, EXPECT_USER, EXPECT_SECRET };

struct reader {
    /* What earlier words said about later ones. */
    enum expectation expectation; /* Of the next argument. */
    uint64_t letters;             /* Of the short flags that take a password. */
    uint64_t joining_letters;     /* Those that may be joined to it, or to other flags. */

    struct word argument;
    const char *last_at_sign; /* The argument's start if it has none. */
    const char *colon;        /* Where the last search by find_after_user() ended, or NULL. */
};

struct copy {
    char *next;
    size_t room_bytes;
};

static void add(struct copy *copy, const char *bytes, size_t length)
{
    length = length < copy->room_bytes ? length : copy->room_bytes;
    memcpy(copy->next, bytes, length);
    copy->next += length;
    copy->room_bytes -= length;
}

static bool is_one_of(char character, const char *set)
{
    while (*set && *set != character)
        set++;
    return *set;
}

static const char *skip(const char *next, const char *end, const char *set)
{
    while (next < end && is_one_of(*next, set))
        next++;
    return next;
}

static const char *find(const char *next, const char *end, const char *set)
{
    while (next < end && !is_one_of(*next, set))
        next++;
    return next;
}

static bool is_at(const char *next, const char *end, const char *text)
{
    return (size_t)(end - next) >= strlen(text) && memcmp(next, text, strlen(text)) == 0;
}

static bool is_in_word(char character)
{
    return secret_words_is_letter(character) || secret_words_is_digit(character) ||
           is_one_of(character, "_-.");
}

static uint64_t bit_of(char letter)
{
    return secret_words_is_letter(letter) ? UINT64_C(1) << (letter - 'A') : 0;
}

/* Where the password of "name:password@host" starts, outside a URL; or the argument's end. Only
 * before Go's "@tcp(" may it hold blanks. */
static const char *find_login(const struct reader *reader)
{
    const char *end = reader->argument.end;
    const char *first = NULL;
    const char *since_blank = NULL;
    for (const char *next = reader->argument.start; next <= reader->last_at_sign; next++) {
        if (is_at(next, end, "://") && !since_blank) {
            next = find(next, end, BLANKS) - 1;
        } else if (*next == ':') {
            first = first ? first : next + 1;
            since_blank = since_blank ? since_blank : next + 1;
        } else if (is_one_of(*next, BLANKS)) {
            since_blank = NULL;
        } else if (first && (is_at(next, end, "@tcp(") || is_at(next, end, "@unix("))) {
            return first;
        } else if (*next == '@' && since_blank && next[-1] != '/' && !is_at(next, end, "@sha256")) {
            return since_blank;
        }
    }
    return end;
}

/* The credentials that start at `start`, after a URL's "://". The host is kept only if nothing
 * later could be the rest of a password. */
static struct word find_in_url(const struct reader *reader, const char *start)
{
    const char *end = reader->argument.end;
    const char *path = find(start, end, "/?#" BLANKS);
    const char *at_sign = reader->last_at_sign;
    if (find(start, path, "@") < path)
        return (struct word){start, at_sign < path ? at_sign : end};
    const char *colon = find(start, path, ":[");
    if (colon == path || *colon == '[')
        return (struct word){0};
    /* What is no port is a password, even if the argument was cut before its at sign. */
    const char *rest = skip(colon + 1, path, "0123456789");
    bool is_port = rest == path || is_one_of(*rest, "$'\"{,;)\\");
    bool has_host_later = at_sign > colon && !is_one_of(at_sign[-1], "/$" BLANKS);
    return is_port && !has_host_later ? (struct word){0} : (struct word){start, end};
}

/* Where the password of a user's "name:password" or "name%password" starts; or NULL. */
static const char *find_after_user(struct reader *reader, const char *name)
{
    const char *end = reader->argument.end;
    if (!reader->colon || reader->colon < name)
        reader->colon = find(name, end, ":%" BLANKS);
    return reader->colon < end && is_one_of(*reader->colon, ":%") ? reader->colon + 1 : NULL;
}

/* Where the secret of `NAME=secret`, `Name: secret` or `"name" = "secret"` starts; or NULL. */
static const char *find_assigned(struct reader *reader, struct word name)
{
    const char *end = reader->argument.end;
    const char *sign = skip(name.end, end, "\"'\\] \t");
    if (sign == end || !is_one_of(*sign, "=:") || is_at(sign, end, "::"))
        return NULL;
    const char *value = skip(sign + 1, end, BLANKS);
    if (!secret_words_is_name(name))
        return *sign == '=' && secret_words_is_user(name) ? find_after_user(reader, value) : NULL;
    if (value == end && *sign == ':')
        reader->expectation = EXPECT_SECRET;
    return value;
}

/* Where the secret of "--token secret" or "-psecret" starts, if in this argument; or NULL. */
static const char *find_announced(struct reader *reader, struct word word)
{
    const char *end = reader->argument.end;
    bool is_flag = *word.start == '-';
    const char *value = skip(word.end, end, is_flag ? BLANKS "'\"," : BLANKS);
    bool is_short = is_flag && word.end - word.start > 1 && word.start[1] != '-';
    bool is_lone = word.end - word.start == 2 && (value > word.end || value == end);
    if (is_short && !is_lone && (bit_of(word.start[1]) & reader->joining_letters))
        return word.start + 2;
    if (value == word.end && value < end)
        return NULL;
    uint64_t letters = is_lone ? reader->letters : reader->joining_letters;
    if ((is_short && (bit_of(word.end[-1]) & letters)) || secret_words_is_announcement(word)) {
        if (value == end)
            reader->expectation = EXPECT_SECRET;
        return value;
    }
    if (!is_flag || !secret_words_is_user(word))
        return NULL;
    if (value == end)
        reader->expectation = EXPECT_USER;
    return find_after_user(reader, value);
}

static void note_program(struct reader *reader, struct word word)
{
    /* As in "-I/usr/include/mysql", a flag names no program that is run. */
    if (*reader->argument.start == '-' ||
        (word.end < reader->argument.end && !is_one_of(*word.end, BLANKS "'\"")))
        return;
    struct secret_flags flags = secret_words_flags_of(word);
    for (const char *letter = flags.letters; *letter; letter++) {
        reader->letters |= bit_of(*letter);
        reader->joining_letters |= flags.are_words ? 0 : bit_of(*letter);
    }
}

static struct word find_at_word(struct reader *reader, struct word word)
{
    const char *end = reader->argument.end;
    bool is_in_path = word.start > reader->argument.start && word.start[-1] == '/';
    if (!is_in_path && secret_words_is_token(word))
        return (struct word){word.start, end};
    const char *announced = is_in_path ? NULL : find_announced(reader, word);
    const char *assigned = find_assigned(reader, word);
    const char *start = announced && (!assigned || announced < assigned) ? announced : assigned;
    if (start)
        return (struct word){start, end};
    if (is_at(word.end, end, "://"))
        return find_in_url(reader, word.end + strlen("://"));
    note_program(reader, word);
    return (struct word){0};
}

/* The first secret from `next` on. It is empty, at the argument's end, if there is none. */
static struct word find_secret(struct reader *reader, const char *next)
{
    const char *end = reader->argument.end;
    while (next < end) {
        struct word word = {next, next};
        while (word.end < end && is_in_word(*word.end))
            word.end++;
        struct word secret = word.end > next ? find_at_word(reader, word) : (struct word){0};
        if (secret.start)
            return secret;
        next = word.end > next ? word.end : next + 1;
    }
    return (struct word){end, end};
}

/* From where the argument is a secret, whatever its words say. */
static const char *begin_argument(struct reader *reader, struct word argument)
{
    enum expectation expectation = reader->expectation;
    reader->expectation = EXPECT_NOTHING;
    reader->argument = argument;
    reader->colon = NULL;
    reader->last_at_sign = argument.end - 1;
    while (reader->last_at_sign > argument.start && *reader->last_at_sign != '@')
        reader->last_at_sign--;
    if (expectation == EXPECT_SECRET)
        return argument.start;
    const char *login = find_login(reader);
    const char *password =
        expectation == EXPECT_USER ? find_after_user(reader, argument.start) : NULL;
    return password && password < login ? password : login;
}

/* Even an argument that is all secret is read: it may be a flag whose own value comes next. */
static void mask_argument(struct reader *reader, struct word argument, struct copy *copy)
{
    const char *limit = begin_argument(reader, argument);
    for (const char *next = argument.start; next < argument.end;) {
        struct word secret = find_secret(reader, next);
        if (limit < argument.end && limit <= secret.end)
            secret = (struct word){limit < secret.start ? limit : secret.start, argument.end};
        add(copy, next, (size_t)(secret.start - next));
        if (secret.start < secret.end)
            add(copy, SECRETS_MASK, strlen(SECRETS_MASK));
        next = secret.end;
    }
}

size_t secrets_mask(const char *arguments, size_t length, char *masked, size_t room_bytes)
{
    struct reader reader = {0};
    struct copy copy = {.room_bytes = room_bytes};
    copy.next = masked;
    for (size_t at = 0; at < length; at++) {
        struct word argument = {arguments + at,
                                arguments + at + strnlen(arguments + at, length - at)};
        if (argument.start < argument.end)
            mask_argument(&reader, argument, &copy);
        else
            reader.expectation = EXPECT_NOTHING;
        at = (size_t)(argument.end - arguments);
        if (at < length)
            add(&copy, "", 1);
    }
    return room_bytes - copy.room_bytes;
}
