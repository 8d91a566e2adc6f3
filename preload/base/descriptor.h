/* The target's descriptors, for the helper thread, which does not share them. */
#ifndef PROF_BASE_DESCRIPTOR_H
#define PROF_BASE_DESCRIPTOR_H

/* A copy of the target's descriptor, or a negative number. It keeps the file open behind the
 * target's back, so close it at once. */
int descriptor_borrow(int target_fd);

#endif
