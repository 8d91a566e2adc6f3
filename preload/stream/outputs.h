/* Everywhere that the stream goes: the file or the collector that the settings name, and the
 * collectors that attach. All get the same chunks. For the helper thread only. */
#ifndef PROF_STREAM_OUTPUTS_H
#define PROF_STREAM_OUTPUTS_H

#include "stream/connection.h"

/* For a new helper thread, which has no descriptors yet. It does not listen yet. */
void outputs_open(void);
void outputs_close(void);

/* Whether collectors can find this shim. */
void outputs_set_listening(bool listening);

/* Sees to whatever the sockets have ready. It first waits up to timeout_us for that, or for
 * wake_fd, which may be negative. */
void outputs_serve(int wake_fd, uint64_t timeout_us);

/* When outputs_serve() must next be called even if nothing happens, or SYS_FOREVER. */
uint64_t outputs_deadline_us(void);

/* What the settings ask for, for the file or the collector that they name. */
struct demand outputs_own_demand(void);
bool outputs_has_own(void);
void outputs_give_up_own(void);

struct demand outputs_demand(void);
bool outputs_need_checkpoint(void);

/* Whether a collector that is up to date is waiting for a scan. */
bool outputs_want_scan(void);
void outputs_scan_is_done(void);

/* Whether a collector is waiting for its last data. Write that, then detach it. */
bool outputs_want_detach(void);
void outputs_detach(void);

void outputs_send(const struct sealed_chunk *chunk);

/* While the stream is ending, backlogs may grow further. So even a collector that has missed chunks
 * gets a last checkpoint, the count of what it missed, and the end. */
void outputs_set_ending(bool is_ending);

/* Gives collectors their backlogs, without waiting for them to read. */
void outputs_hand_over(void);

#endif
