/* What the shim needs of a process and of the machine, for `prof doctor` to check the same. */
#ifndef PROF_WIRE_REQUIREMENTS_H
#define PROF_WIRE_REQUIREMENTS_H

#define REQUIRED_KERNEL_MAJOR 5
#define REQUIRED_KERNEL_MINOR 10
#define REQUIRED_TEXT_OF(number) #number
#define REQUIRED_VERSION(major, minor) REQUIRED_TEXT_OF(major) "." REQUIRED_TEXT_OF(minor)
#define REQUIRED_KERNEL REQUIRED_VERSION(REQUIRED_KERNEL_MAJOR, REQUIRED_KERNEL_MINOR)
#define REQUIRED_LIBC "2.35"
#define REQUIRED_LIBUNWIND "libunwind-x86_64.so.8"

/* The shim steps aside where one of these is defined. */
#define SANITIZER_ENTRIES                                                                          \
    "__asan_init", "__tsan_init", "__msan_init", "__lsan_init", "__hwasan_init"

#endif
