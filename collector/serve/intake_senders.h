/* The server's connections from shims. It checks their chunks and appends them to journals, and
 * decodes nothing, so no sender can slow or spoil another. Nothing here blocks. */
#ifndef PROF_SERVE_INTAKE_SENDERS_H
#define PROF_SERVE_INTAKE_SENDERS_H

#include "store/keeper.h"

struct senders;

/* Borrows the settings and the listener. Unless it `admits_all` who can reach the socket, it
 * takes only the same user and root. */
struct senders *senders_new(const struct store_settings *settings, int listener, bool admits_all);

/* Takes new connections, and all that has been sent. Gives the milliseconds until the next call:
 * reading in batches costs far less than waking for each chunk. */
int senders_serve(struct senders *senders);

/* Stores what was already sent, and closes every connection and journal. */
void senders_free(struct senders *senders);

#endif
