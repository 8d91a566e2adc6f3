/* A collector's connection to one shim: the messages of wire/control.h. Nothing here blocks. */
#ifndef PROF_INGEST_LINK_H
#define PROF_INGEST_LINK_H

#include "ingest/discovery.h"
#include "wire/control.h"

enum { LINK_REFUSAL_BYTES = 80 };

enum link_answer { LINK_SILENT, LINK_STREAMS, LINK_REFUSED, LINK_CLOSED };

/* A connection to the very process that a located socket names, or -1. Sets errno to EAGAIN if the
 * shim is there but has a full queue, and to EPERM if the listener is not what it claims. */
int link_connect(const struct shim_socket *shim);

/* The marker is filled in here. */
bool link_send(int link, struct control_message message);

/* What a shim makes of the first message. It takes no byte from the connection. */
enum link_answer link_peek(int link, char refusal[LINK_REFUSAL_BYTES]);

#endif
