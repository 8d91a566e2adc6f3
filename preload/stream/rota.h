/* Which threads the helper looks at, each time that it looks. A *restless* thread is seen every
 * time. When threads are many, those that have long been idle take turns, and a look does not even
 * touch the records of the others. For the helper thread only. */
#ifndef PROF_STREAM_ROTA_H
#define PROF_STREAM_ROTA_H

#include "sample/thread.h"

/* Forgets every thread. */
void rota_reset(void);

/* Makes the thread restless. */
void rota_add(struct thread *thread);

/* Visits the records that are due, vacant ones too. A thread stays or becomes restless if the
 * visitor returns true. The visitor may call rota_add(). */
void rota_run(uint32_t thread_count, uint32_t record_count, bool (*visit)(struct thread *thread));

#endif
