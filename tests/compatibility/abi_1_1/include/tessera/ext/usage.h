/* What a model makes of some settings: which parameters have no effect, and whether a run ends. */
#ifndef TESSERA_EXT_USAGE_H
#define TESSERA_EXT_USAGE_H

#include "tessera/abi/model.h"

#define TESSERA_EXT_USAGE "tessera.usage"
#define TESSERA_EXT_USAGE_REVISION 1

enum {
  TESSERA_ENDING_UNKNOWN = 0,
  TESSERA_ENDING_EXPECTED = 1, /* the run finishes by itself, and is incomplete before that */
  TESSERA_ENDING_NEVER = 2
};

typedef struct tessera_usage {
  uint32_t struct_size;
  uint32_t ending;                    /* for the model to set; the host passes 0 */
  const tessera_value* const* values; /* as for `init` */
  uint64_t value_count;
  const char* const* inputs; /* the fields that start from a file */
  uint64_t input_count;

  void* context;
  /* The parameter with this index has no effect. `reason` follows "because", as in "the map gives
   * the forest". The first reason given for a parameter counts. */
  void (*unused)(void* context, uint64_t parameter, const char* reason);
} tessera_usage;

typedef struct tessera_ext_usage {
  uint32_t struct_size;
  uint32_t reserved;

  /* [any thread] Needs no instance, and is quick. In doubt, a parameter is in use. */
  tessera_status (*query)(const tessera_model* model, tessera_usage* usage, tessera_error* error);
} tessera_ext_usage;

#endif
