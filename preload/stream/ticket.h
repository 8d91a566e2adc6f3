/* Lets any number of the target's threads wait for the helper to do one kind of work.
 * None waits for another, or for long. All zeroes is a new one. */
#ifndef PROF_STREAM_TICKET_H
#define PROF_STREAM_TICKET_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct tickets {
    _Atomic uint32_t taken;
    _Atomic uint32_t served;
};

uint32_t ticket_take(struct tickets *tickets);

/* A helper that is blocked, as on a disk, is given a second. One that is busy, or waiting for a
 * core, is given ten, and all the time for which `is_worth_waiting`, if it is not NULL, returns
 * true. */
void ticket_wait(struct tickets *tickets, uint32_t ticket, bool (*is_worth_waiting)(void));

/* For the helper: the last ticket taken, or 0 if it has been served. */
uint32_t ticket_due(struct tickets *tickets);
void ticket_serve(struct tickets *tickets, uint32_t ticket);

#endif
