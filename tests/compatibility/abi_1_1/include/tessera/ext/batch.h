/* Stepping many small instances together, so that they fill a GPU. */
#ifndef TESSERA_EXT_BATCH_H
#define TESSERA_EXT_BATCH_H

#include "tessera/abi/model.h"

#define TESSERA_EXT_BATCH "tessera.batch"
#define TESSERA_EXT_BATCH_REVISION 1

typedef struct tessera_batch_entry {
  uint32_t struct_size;
  tessera_status status; /* this instance's own: one failure spoils no other */
  tessera_instance* instance;
  double* series; /* as in series.h, or NULL */
  tessera_outcome* outcome;
  tessera_error* error;
} tessera_batch_entry;

typedef struct tessera_ext_batch {
  uint32_t struct_size;
  uint32_t reserved;

  /* [one at a time, for each instance] The same results as stepping each alone. The instances are
   * of one model; their parameters, sizes and steps so far may differ. */
  tessera_status (*step)(tessera_batch_entry* const* entries, uint64_t entry_count, uint64_t steps,
                         tessera_error* error);
} tessera_ext_batch;

#endif
