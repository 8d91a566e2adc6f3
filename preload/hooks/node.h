/* Has Node write a perf map, which names its generated code. For start-up only.
 * NODE_OPTIONS could do that, but an old Node refuses to start with these flags in it, and every
 * Node then leaves a log in its working folder, which only a flag that is barred there prevents. */
#ifndef PROF_HOOKS_NODE_H
#define PROF_HOOKS_NODE_H

/* If this is a Node that can safely write a map, and the settings want one, creates the file. */
void node_prepare_perf_map(void);

/* Then gives V8 its flags. Call it once the libraries' constructors have run. */
void node_set_flags(void);

#endif
