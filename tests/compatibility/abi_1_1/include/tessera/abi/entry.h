/* The one symbol that a plugin exports. */
#ifndef TESSERA_ABI_ENTRY_H
#define TESSERA_ABI_ENTRY_H

#include "tessera/abi/model.h"

#define TESSERA_ENTRY_NAME "tessera_plugin_entry"

/* The first three members keep their places in every version of the ABI. */
typedef struct tessera_plugin {
  uint32_t struct_size;
  uint16_t abi_major;
  uint16_t abi_minor;
  const tessera_model* const* models;
  uint64_t model_count;
  const char* failure; /* why the plugin cannot describe its models, or NULL */
  /* Since 1.1. [any thread] An extension of the plugin as a whole, or NULL. May itself be NULL. */
  const void* (*extension)(const char* name, uint32_t revision);
} tessera_plugin;

#ifdef __cplusplus
extern "C" {
#endif

/* [any thread] The result lives as long as the library. */
__attribute__((visibility("default"))) const tessera_plugin* tessera_plugin_entry(void);

#ifdef __cplusplus
}
#endif

#endif
