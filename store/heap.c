/* Limits SQLite's memory for each thread. Its own limit takes a global lock for every allocation,
 * at which threads that read many small files queue. */
#include "store/connection.h"

#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>

#define HEAP_BYTES_MOST (1LL << 30)

static _Thread_local long long used_bytes;

static int heap_size(void *block)
{
    return (int)malloc_usable_size(block);
}

static void *heap_resize(void *block, int size)
{
    long long others_bytes = used_bytes - heap_size(block);
    void *resized = others_bytes + size > HEAP_BYTES_MOST ? NULL : realloc(block, (size_t)size);
    if (resized)
        used_bytes = others_bytes + heap_size(resized);
    return resized;
}

static void *heap_take(int size)
{
    void *block = used_bytes + size > HEAP_BYTES_MOST ? NULL : malloc((size_t)size);
    used_bytes += heap_size(block);
    return block;
}

static void heap_free(void *block)
{
    used_bytes -= heap_size(block);
    free(block);
}

static void heap_install(void)
{
    sqlite3_mem_methods methods;
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &methods);
    methods.xMalloc = heap_take;
    methods.xRealloc = heap_resize;
    methods.xFree = heap_free;
    methods.xSize = heap_size;
    sqlite3_config(SQLITE_CONFIG_MALLOC, &methods);
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

void connection_limit_heap(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, heap_install);
}
