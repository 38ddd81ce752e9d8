/* Lets a new instance go on where one of another model stopped, as when equations are edited. */
#ifndef TESSERA_EXT_CLOCK_H
#define TESSERA_EXT_CLOCK_H

#include "tessera/abi/model.h"

#define TESSERA_EXT_CLOCK "tessera.clock"
#define TESSERA_EXT_CLOCK_REVISION 1

typedef struct tessera_ext_clock {
  uint32_t struct_size;
  uint32_t reserved;

  /* [one at a time] Before the first step. The fields stay as they are, and the instance counts and
   * draws as if `step` steps were done. `time` is ignored by a model that has none. */
  tessera_status (*set)(tessera_instance* instance, uint64_t step, double time,
                        tessera_error* error);
} tessera_ext_clock;

#endif
