/* The labels of one pprof sample, which give its thread, its spans and its tags. For pprof.c. */
#ifndef PROF_IMPORT_PPROF_LABELS_H
#define PROF_IMPORT_PPROF_LABELS_H

#include "import/pprof_index.h"

/* Both are interned. */
struct pprof_tag {
    const char *key;
    const char *value;
};

/* All zeros is a new one. A string is NULL until a label gives it. */
struct pprof_labels {
    uint32_t pid;
    uint32_t tid;
    const char *thread;
    const char *process;
    const char *span_path;
    ARRAY(struct pprof_tag) tags; /* Innermost first. The span is among them. */
};

void pprof_labels_add(struct pprof_labels *labels, struct pprof_index *index,
                      struct cursor message);

/* The thread, or its role (profile/context.h); 0 if there were no labels. Forgets the labels. */
uint32_t pprof_labels_take_thread(struct pprof_labels *labels, struct importer *importer);

void pprof_labels_free(struct pprof_labels *labels);

#endif
