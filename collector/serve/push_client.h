/* Sends one request at a time to Pyroscope, through libcurl. It belongs to one thread at a time. */
#ifndef PROF_SERVE_PUSH_CLIENT_H
#define PROF_SERVE_PUSH_CLIENT_H

#include <stdatomic.h>

#include "base/error.h"
#include "base/text.h"
#include "serve/push_settings.h"

struct push_client;

enum push_outcome { PUSH_ACCEPTED, PUSH_REFUSED, PUSH_WORTH_RETRYING };

/* Checks the settings and reads the secret, and connects to nothing. A request is abandoned once
 * the monotonic clock passes `deadline_us`, which is borrowed. NULL on failure. */
struct push_client *push_client_new(const struct push_settings *settings,
                                    _Atomic int64_t *deadline_us, struct error *error);
void push_client_free(struct push_client *client);

/* `pause_us` gets how long the server asked to be left alone, or 0. */
enum push_outcome push_client_send(struct push_client *client, const struct text *body,
                                   int64_t *pause_us, struct error *error);

#endif
