/* Observables at every step, counted inside the stepping kernel. */
#ifndef TESSERA_EXT_SERIES_H
#define TESSERA_EXT_SERIES_H

#include "tessera/abi/model.h"

#define TESSERA_EXT_SERIES "tessera.series"
#define TESSERA_EXT_SERIES_REVISION 1

typedef struct tessera_ext_series {
  uint32_t struct_size;
  uint32_t reserved;

  /* [one at a time] As the core's `step`, and writes a row of `series` for each step done: the
   * scalars that `reduce` would give after it. */
  tessera_status (*step)(tessera_instance* instance, uint64_t steps, double* series,
                         tessera_outcome* outcome, tessera_error* error);
} tessera_ext_series;

#endif
