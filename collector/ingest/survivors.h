/* The processes of a command's tree that are still running when the command has ended. */
#ifndef PROF_INGEST_SURVIVORS_H
#define PROF_INGEST_SURVIVORS_H

#include "ingest/recorder.h"

/* Call it after the last chunk of any shim. It fills in the launch's survivors, and records that
 * they were left. One that never reached the collector is known by the socket in its environment.
 */
void survivors_record(struct recorder *recorder, struct launch *launch, const char *socket_path);

#endif
