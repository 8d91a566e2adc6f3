/* Names the binary, source file or package that a stack's innermost code comes from. */
#ifndef PROF_ANALYSIS_GROUP_ORIGINS_H
#define PROF_ANALYSIS_GROUP_ORIGINS_H

#include "analysis/query.h"
#include "profile/code.h"

/* In a reversed stack, the innermost frame is the root. The caller frees the name. */
char *group_origin_name(const struct code *code, uint32_t stack, enum origin_key key,
                        bool is_reversed);

#endif
