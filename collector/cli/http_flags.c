/* The flags of the HTTP side of `prof serve`. */
#include "cli/flags.h"

static bool apply_listen(const struct flag *flag, const char *value, struct options *options,
                         struct error *error)
{
    union socket_address address;
    (void)flag;
    options->http.listen = value;
    return http_parse_listen(value, &address, error);
}

static bool apply_key_file(const struct flag *flag, const char *value, struct options *options,
                           struct error *error)
{
    options->http.key_file = value;
    return *value || error_set(error, "--%s needs a path", flag->name);
}

static bool apply_allow(const struct flag *flag, const char *value, struct options *options,
                        struct error *error)
{
    (void)flag;
    return http_settings_allow(&options->http, value, error);
}

static bool apply_host(const struct flag *flag, const char *value, struct options *options,
                       struct error *error)
{
    (void)flag;
    return http_settings_add_host(&options->http, value, error);
}

static const struct flag http_flag_table[] = {
    {.name = "listen",
     .value_name = "ADDR:PORT",
     .meaning = "where to serve HTTP",
     .fallback = HTTP_DEFAULT_LISTEN,
     .apply = apply_listen},
    {.name = "key-file",
     .value_name = "FILE",
     .meaning = "the key that requests need, in place of a new one",
     .apply = apply_key_file},
    {.name = "allow",
     .value_name = "CIDR",
     .meaning = "take only clients of this network; repeatable",
     .apply = apply_allow},
    {.name = "host",
     .value_name = "NAME",
     .meaning = "answer to this host name too; repeatable",
     .apply = apply_host},
};

void flags_add_http(struct flags *flags)
{
    flags_add_table(flags, http_flag_table, LENGTH_OF(http_flag_table));
}
