/* The ways in which the process exits. Each ends the stream, after a scan if one is due. */
#ifndef PROF_HOOKS_EXIT_H
#define PROF_HOOKS_EXIT_H

/* At start-up. */
void exit_init(void);

/* The process is about to exit with this status. Leaves errno alone. */
void exit_now(int status);

/* After exit_now(), if the process lives on after all. */
void exit_called_off(void);

#endif
