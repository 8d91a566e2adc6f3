/* What the helper tells a collector that cannot see this process's /proc or files. */
#ifndef PROF_STREAM_ANSWERS_H
#define PROF_STREAM_ANSWERS_H

#include "stream/connection.h"

/* If the collector has asked a question in place of attaching, answers and hangs up. */
void answers_serve(struct connection *connection);

#endif
