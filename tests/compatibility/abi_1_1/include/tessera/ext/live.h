/* Changing parameters between steps. */
#ifndef TESSERA_EXT_LIVE_H
#define TESSERA_EXT_LIVE_H

#include "tessera/abi/model.h"

#define TESSERA_EXT_LIVE "tessera.live"
#define TESSERA_EXT_LIVE_REVISION 1

typedef struct tessera_ext_live {
  uint32_t struct_size;
  uint32_t reserved;

  /* [one at a time] Takes a value for every parameter, as `init` does, and applies the live ones:
   * all of them, or none with TESSERA_INVALID. */
  tessera_status (*set)(tessera_instance* instance, const tessera_value* const* values,
                        uint64_t value_count, tessera_error* error);
} tessera_ext_live;

#endif
