/* The TCP port that a process listens on, told from its descriptors. Nothing is connected to. */
#ifndef PROF_INGEST_PORTS_H
#define PROF_INGEST_PORTS_H

#include "base/proc_files.h"
#include "ingest/offspring.h"

/* Of the first of the processes that has one, the port of the lowest descriptor; or 0. */
unsigned ports_find_listening(const struct pids *pids);

#endif
