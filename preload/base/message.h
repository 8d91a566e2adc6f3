/* The shim's lines on the target's stderr.
 * A line is written only while descriptor 2 is still what it was at start-up, and never raises a
 * signal. Formats are those of text_add(). */
#ifndef PROF_BASE_MESSAGE_H
#define PROF_BASE_MESSAGE_H

/* Notes what stderr is. */
void message_init(void);

/* The calling thread has a descriptor table of its own, and must borrow the target's stderr. */
void message_borrow_stderr(void);

/* For the target's threads, even in a signal handler: writes the lines that such a thread could not
 * write itself. */
void message_flush(void);
void message_after_fork(void);

/* For what the user must know. PROF_QUIET silences it. */
void message_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* For each decision, under PROF_DEBUG. */
void message_debug(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Words for a failed system call's result. */
const char *message_cause(long result);

#endif
