#include "serve/http_access.h"

#include <arpa/inet.h>
#include <limits.h>
#include <stdint.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/strings.h"
#include "base/text.h"

#define NAME_CHARACTERS DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-_"

enum { V4_BITS = 32, V6_BITS = 128 };

static bool parse_number(const char *text, unsigned most, unsigned *number)
{
    unsigned long value = strtoul(text, NULL, DECIMAL);
    *number = (unsigned)value;
    return *text && has_only_digits(text) && value <= most;
}

static struct in6_addr mapped(struct in_addr address)
{
    return (struct in6_addr){.s6_addr32 = {0, 0, htonl(UINT16_MAX), address.s_addr}};
}

/* IPv4, or IPv6 in brackets, as in a URL. */
static bool parse_literal(const char *text, union socket_address *address)
{
    *address = (union socket_address){.v6 = {0}};
    if (*text != '[' || !string_ends_with(text, "]")) {
        address->v4.sin_family = AF_INET;
        return inet_pton(AF_INET, text, &address->v4.sin_addr) == 1;
    }
    char *inside = memory_copy_start(text + 1, strlen(text) - strlen("[]"));
    address->v6.sin6_family = AF_INET6;
    bool ok = inet_pton(AF_INET6, inside, &address->v6.sin6_addr) == 1;
    free(inside);
    return ok;
}

bool http_parse_listen(const char *text, union socket_address *address, struct error *error)
{
    const char *colon = strrchr(text, ':');
    char *host = memory_copy_start(text, colon ? (size_t)(colon - text) : 0);
    bool is_loopback = !*host || strcmp(host, "localhost") == 0;
    unsigned port;
    bool ok = parse_number(colon ? colon + 1 : text, UINT16_MAX, &port) &&
              parse_literal(is_loopback ? "127.0.0.1" : host, address);
    free(host);
    if (!ok) {
        error_set(error, "'%s' is not an address and a port", text);
        return error_advise(error, "Give both in numbers, such as " HTTP_DEFAULT_LISTEN
                                   ", 0.0.0.0:7767 or [::1]:7767.");
    }
    if (address->any.sa_family == AF_INET)
        address->v4.sin_port = htons((uint16_t)port);
    else
        address->v6.sin6_port = htons((uint16_t)port);
    return true;
}

bool http_settings_allow(struct http_settings *settings, const char *text, struct error *error)
{
    const char *slash = strchrnul(text, '/');
    char *host = memory_copy_start(text, (size_t)(slash - text));
    struct network network = {0};
    struct in_addr v4;
    bool is_v4 = inet_pton(AF_INET, host, &v4) == 1;
    unsigned width = is_v4 ? V4_BITS : V6_BITS;
    unsigned bits = width;
    bool ok = (is_v4 || inet_pton(AF_INET6, host, &network.address) == 1) &&
              (!*slash || parse_number(slash + 1, width, &bits));
    free(host);
    if (!ok) {
        error_set(error, "'%s' is not a network", text);
        return error_advise(error, "Give an address and a prefix, such as 10.0.0.0/8 or fd00::/8, "
                                   "and repeat the flag for more.");
    }
    if (is_v4)
        network.address = mapped(v4);
    network.prefix_bits = V6_BITS - width + bits;
    array_push(&settings->allowed, network);
    return true;
}

bool http_settings_add_host(struct http_settings *settings, const char *name, struct error *error)
{
    if (!*name || name[strspn(name, NAME_CHARACTERS)]) {
        error_set(error, "'%s' is not a host name", name);
        return error_advise(error, "Give one name with no scheme or port, such as prof.internal.");
    }
    array_push(&settings->hosts, name);
    return true;
}

static bool network_holds(const struct network *network, const struct in6_addr *address)
{
    size_t whole_bytes = network->prefix_bits / CHAR_BIT;
    unsigned more_bits = network->prefix_bits % CHAR_BIT;
    if (memcmp(network->address.s6_addr, address->s6_addr, whole_bytes) != 0)
        return false;
    return !more_bits ||
           !((network->address.s6_addr[whole_bytes] ^ address->s6_addr[whole_bytes]) >>
             (CHAR_BIT - more_bits));
}

bool http_allows_client(const struct http_settings *settings, const union socket_address *client)
{
    struct in6_addr address =
        client->any.sa_family == AF_INET ? mapped(client->v4.sin_addr) : client->v6.sin6_addr;
    for (size_t i = 0; i < settings->allowed.count; i++) {
        if (network_holds(&settings->allowed.items[i], &address))
            return true;
    }
    return !settings->allowed.count;
}

bool http_allows_host(const struct http_settings *settings, const char *header)
{
    char *name = memory_copy_string(header);
    char *colon = strrchr(name, ':');
    unsigned port;
    /* A tunnel or a proxy changes the port, so any will do. */
    if (colon && parse_number(colon + 1, UINT16_MAX, &port))
        *colon = '\0';
    union socket_address address;
    bool is_allowed = parse_literal(name, &address) || strcasecmp(name, "localhost") == 0;
    for (size_t i = 0; i < settings->hosts.count; i++)
        is_allowed |= strcasecmp(name, settings->hosts.items[i]) == 0;
    free(name);
    return is_allowed;
}
