/* What the host does for a plugin. */
#ifndef TESSERA_ABI_HOST_H
#define TESSERA_ABI_HOST_H

#include "tessera/abi/input.h"

enum { TESSERA_LOG_NOTE = 1, TESSERA_LOG_WARNING = 2 };

typedef void (*tessera_task)(void* data, uint64_t index);

/* The table, and every input that it hands out, live until the instance is destroyed. */
typedef struct tessera_host {
  uint32_t struct_size;
  uint32_t threads; /* how many tasks parallel_for runs at once, at most */
  void* context;    /* the first argument of every call */

  /* [any thread] */
  void (*log)(void* context, uint32_t level, const char* message);

  /* [any thread] Runs task(data, i) for each i below count, in any order, and waits for all.
   * Tasks must not wait for one another. */
  void (*parallel_for)(void* context, uint64_t count, tessera_task task, void* data);

  /* [any thread] Non-zero when a long call should return TESSERA_CANCELLED. */
  int32_t (*cancelled)(void* context);

  /* [any thread] Bytes of main memory that can still be taken. */
  uint64_t (*free_memory)(void* context);

  /* [inside init, on its thread] The decoded input for a field, or the decoded file that a
   * parameter names. The result is NULL, with TESSERA_OK, where the user gave none. */
  tessera_status (*raster)(void* context, const char* field, const tessera_raster** raster,
                           tessera_error* error);
  tessera_status (*image)(void* context, const char* parameter, const tessera_image** image,
                          tessera_error* error);
  tessera_status (*graph)(void* context, const char* parameter, uint32_t flags,
                          const tessera_graph** graph, tessera_error* error);
  tessera_status (*table)(void* context, const char* parameter, const tessera_table** table,
                          tessera_error* error);

  /* [any thread] A further service by name and revision, or NULL. */
  const void* (*extension)(void* context, const char* name, uint32_t revision);
} tessera_host;

#endif
