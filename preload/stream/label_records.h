/* Writes what a thread's label clock has gained. For the helper thread only. */
#ifndef PROF_STREAM_LABEL_RECORDS_H
#define PROF_STREAM_LABEL_RECORDS_H

#include "sample/thread.h"

/* The thread's account opens. Time that the clock gained before is not reported. */
void label_records_open(struct thread *thread, uint64_t since_us);

/* Comes before each wall record, which covers elapsed_us up to now_us. Unless that record is the
 * account's last, a thread with many combinations of labels is put off until a later one. */
void label_records_write(struct thread *thread, uint64_t now_us, uint64_t elapsed_us, bool is_last);

#endif
