/* Puts a server under load: waits for its port, runs a command against it, and ends them both.
 * It never waits: the caller's loop steps it. prof adopts the orphans of both, so that none is left
 * running. */
#ifndef PROF_INGEST_WORKLOAD_H
#define PROF_INGEST_WORKLOAD_H

#include <stdint.h>

#include "base/error.h"
#include "base/proc_files.h"
#include "ingest/offspring.h"

#define WORKLOAD_PORT_TIMEOUT "60s"
#define WORKLOAD_STOP_TIMEOUT "5s"

enum { WORKLOAD_STEP_MS = 50, STATUS_TIMED_OUT = 124, STATUS_RECORD_FAILED = 125 };

struct workload_plan {
    const char *command;     /* For a shell. */
    int64_t port_timeout_us; /* 0 for the default, as is the next. */
    int64_t stop_timeout_us; /* From each signal to the next, harder one. */
};

enum workload_stage { WORKLOAD_AWAITING_PORT, WORKLOAD_LOADING, WORKLOAD_STOPPING, WORKLOAD_OVER };

struct workload {
    enum workload_stage stage;
    unsigned port;
    int forcing_signal;    /* The last that was sent because a gentler one was not obeyed, or 0. */
    int status;            /* For prof to exit with, once it is over. */
    int64_t load_start_us; /* 0 until it starts. */
    int64_t load_end_us;   /* When the stopping began; 0 until then. */
    bool has_failed;       /* `failure` says why. */
    struct error failure;
    /* The rest is private. */
    struct workload_plan plan;
    const int *streams;
    struct pids strangers;
    pid_t server; /* 0 once it has ended, as is the next. */
    pid_t load;
    int64_t deadline_us;
    size_t signals_sent;
};

/* Call it before the server is forked. `streams` are the load's, as for spawn_plain(). */
void workload_init(struct workload *workload, const struct workload_plan *plan, const int *streams);
void workload_begin(struct workload *workload, pid_t server);

/* Call it at least every WORKLOAD_STEP_MS. It reaps every child of prof's but the server. */
void workload_step(struct workload *workload);

/* The status is as a shell gives it. */
void workload_note_server_end(struct workload *workload, int status);

/* The load ran to its end, and nothing has failed or interrupted since. */
bool workload_went_well(const struct workload *workload);

/* For a signal that asks prof to end, and that the server has been passed. */
void workload_interrupt(struct workload *workload, int signal_number);

void workload_free(struct workload *workload);

#endif
