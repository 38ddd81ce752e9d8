/* Models that are made from text. An extension of a plugin, not of a model. */
#ifndef TESSERA_EXT_LANGUAGE_H
#define TESSERA_EXT_LANGUAGE_H

#include "tessera/abi/model.h"

#define TESSERA_EXT_LANGUAGE "tessera.language"
#define TESSERA_EXT_LANGUAGE_REVISION 1

typedef struct tessera_model_text {
  uint32_t struct_size;
  uint32_t reserved;
  const char* text; /* `bytes` long, and not ended by a zero */
  uint64_t bytes;
  const char* file; /* for messages, and its stem is the default name; it is never opened */
} tessera_model_text;

typedef struct tessera_ext_language {
  uint32_t struct_size;
  uint32_t reserved;

  /* [any thread] A mistake gets TESSERA_INVALID, and a message that begins "FILE:LINE:COLUMN: ". */
  tessera_status (*make)(const tessera_model_text* text, const tessera_model** model,
                         tessera_error* error);

  /* [any thread] After the model's last instance has been destroyed. */
  void (*release)(const tessera_model* model);
} tessera_ext_language;

#endif
