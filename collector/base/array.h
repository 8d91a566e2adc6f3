/* A growing array of any type. All zeros is an empty one.
 * Growing moves the items, so keep indices and not pointers across a push. The macros evaluate the
 * array more than once. */
#ifndef PROF_BASE_ARRAY_H
#define PROF_BASE_ARRAY_H

#include <stddef.h>
#include <stdlib.h>

#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

#define LENGTH_OF(fixed_array) (sizeof(fixed_array) / sizeof *(fixed_array))

#define array_reserve(array, wanted)                                                               \
    ((wanted) > (array)->capacity                                                                  \
         ? (void)((array)->items = array_grow((array)->items, &(array)->capacity, (wanted),        \
                                              sizeof *(array)->items))                             \
         : (void)0)

/* The value must not read the array. It may be a compound literal. */
#define array_push(array, ...)                                                                     \
    (array_reserve(array, (array)->count + 1),                                                     \
     (void)((array)->items[(array)->count++] = __VA_ARGS__))

/* Adds zeroed items until there are at least `wanted`. */
#define array_extend(array, wanted)                                                                \
    (array_reserve(array, wanted),                                                                 \
     array_zero_to((array)->items, &(array)->count, (wanted), sizeof *(array)->items))

#define array_last(array) (&(array)->items[(array)->count - 1])

#define array_sort(array, compare)                                                                 \
    ((array)->count > 1 ? qsort((array)->items, (array)->count, sizeof *(array)->items, compare)   \
                        : (void)0)

#define array_free(array)                                                                          \
    (free((array)->items), (array)->items = NULL, (void)((array)->count = (array)->capacity = 0))

/* For sorting: -1, 0 or 1. */
#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

void *array_grow(void *items, size_t *capacity, size_t wanted, size_t item_bytes);
void array_zero_to(void *items, size_t *count, size_t wanted, size_t item_bytes);

#endif
