/* Saving and loading the whole state as a stream of bytes, the same on every back end. */
#ifndef TESSERA_EXT_STATE_H
#define TESSERA_EXT_STATE_H

#include "tessera/abi/model.h"

#define TESSERA_EXT_STATE "tessera.state"
#define TESSERA_EXT_STATE_REVISION 1

typedef struct tessera_stream {
  uint32_t struct_size;
  uint32_t reserved;
  void* context;

  /* [the calling thread] Each moves exactly `count` bytes, or fails. Only one of them is set. */
  tessera_status (*write)(void* context, const void* bytes, uint64_t count, tessera_error* error);
  tessera_status (*read)(void* context, void* bytes, uint64_t count, tessera_error* error);
} tessera_stream;

typedef struct tessera_ext_state {
  uint32_t struct_size;
  uint32_t reserved;

  /* [one at a time] The state includes the step, but no parameter, seed or input. */
  tessera_status (*save)(tessera_instance* instance, const tessera_stream* stream,
                         tessera_error* error);

  /* [one at a time] Into an instance made from the same parameters (live ones may differ), inputs
   * and seed. A stream that does not fit gets TESSERA_INVALID before anything changes. */
  tessera_status (*load)(tessera_instance* instance, const tessera_stream* stream,
                         tessera_error* error);
} tessera_ext_state;

#endif
