/* What `prof serve` does about --push: its defaults, and what it says. */
#ifndef PROF_CLI_PUSHING_H
#define PROF_CLI_PUSHING_H

#include "cli/options.h"
#include "serve/push.h"

/* Checks the flags, and starts nothing. The pusher is NULL without --push. */
bool pushing_prepare(struct pusher **pusher, const struct options *options, struct error *error);

/* Stops and frees the pusher, which may be NULL, and says what became of its profiles. */
void pushing_finish(struct pusher *pusher);

#endif
