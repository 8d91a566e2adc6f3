/* The records of one thread: its name, and an account of its time from which nothing is missing.
 * For the helper thread only. */
#ifndef PROF_STREAM_ACCOUNT_H
#define PROF_STREAM_ACCOUNT_H

#include "sample/wait.h"

/* Which kinds of time are being sampled, and since when. */
struct thread_coverage {
    uint32_t cpu_hz;
    uint32_t wall_hz;
    uint64_t since_us;
};

extern struct thread_coverage account_coverage;

/* Announces the thread, and starts to account for its time. */
void account_open(struct thread *thread, bool ended);
void account_open_files(struct thread *thread);

void account_set_name(struct thread *thread, const char *name);
void account_refresh_name(struct thread *thread, uint64_t now_us);

/* Covers the time since its last wall record. */
void account_write_wall(struct thread *thread, uint64_t now_us, const struct sighting *sighting);

/* Both write what is left. The second also says that the thread has ended, and lets its record go.
 */
void account_close(struct thread *thread, uint64_t now_us, uint64_t cpu_ns);
void account_retire(struct thread *thread, uint64_t end_us, uint64_t cpu_ns);

#endif
