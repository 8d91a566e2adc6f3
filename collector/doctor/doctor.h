/* The checks of `prof doctor`, each group in a file of its own. None runs the user's command.
 * Check the settings first: the others depend on them. */
#ifndef PROF_DOCTOR_DOCTOR_H
#define PROF_DOCTOR_DOCTOR_H

#include "doctor/checkup.h"
#include "ingest/procfs.h"

/* The PROF_ variables, and the places that they name. */
void doctor_check_settings(struct checkup *checkup);

/* The kernel, libc, limits, and the shim itself. */
void doctor_check_machine(struct checkup *checkup);

/* A command as a shell would find it. */
void doctor_check_command(struct checkup *checkup, const char *name);

/* It attaches for a moment, and asks for no samples. */
void doctor_check_process(struct checkup *checkup, const struct procfs_process *process,
                          bool show_secrets);

#endif
