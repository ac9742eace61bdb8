/* uthash, set to leave an item out rather than exit when memory is short. */
#pragma once

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

#include <stdlib.h>

/* After HASH_ADD: whether the item is in the table. */
#define HASH_TOOK(item) ((item)->hh.tbl != NULL)

/* Empties a table whose items are plain allocations. */
#define HASH_FREE_ALL(head)                                                                        \
    do {                                                                                           \
        void *item_ = (head);                                                                      \
        ptrdiff_t handle_ = (head) ? (head)->hh.tbl->hho : 0;                                      \
        HASH_CLEAR(hh, head);                                                                      \
        while (item_) {                                                                            \
            void *next_ = ((UT_hash_handle *)((char *)item_ + handle_))->next;                     \
            free(item_);                                                                           \
            item_ = next_;                                                                         \
        }                                                                                          \
    } while (0)
