/* What the shim takes from glibc and musl lacks. The build includes this in every file of the shim.
 * A tree can hold musl programs, whose loader refuses to start them over one missing symbol unless
 * every reference to it is weak. The shim uses none of these in such a program. */
#ifndef PROF_BASE_GLIBC_ONLY_H
#define PROF_BASE_GLIBC_ONLY_H

/* Weak references also keep glibc's loader off the list of libraries that the shim needs. */
__asm__(".weak __libc_stack_end, _r_debug, _dl_find_object\n"
        ".weak _IO_file_jumps, _IO_file_read, _IO_wfile_jumps\n"
        ".weak __cxa_at_quick_exit, __register_atfork, on_exit\n"
        ".weak makecontext, pthread_attr_getsigmask_np\n"
        ".weak strerrordesc_np");

#endif
