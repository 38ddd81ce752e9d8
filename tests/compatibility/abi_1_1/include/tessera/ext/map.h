/* Where a lattice lies on the map. This is a service of the host's: ask host->extension for it. */
#ifndef TESSERA_EXT_MAP_H
#define TESSERA_EXT_MAP_H

#include "tessera/abi/base.h"

#define TESSERA_EXT_MAP "tessera.map"
#define TESSERA_EXT_MAP_REVISION 1

/* In the units of the inputs' own coordinate system. North is up. */
typedef struct tessera_map_place {
  uint32_t struct_size;
  uint32_t reserved;
  double left; /* the outer corner of the first cell */
  double top;
  double cell_width;
  double cell_height;
} tessera_map_place;

typedef struct tessera_ext_map {
  uint32_t struct_size;
  uint32_t reserved;

  /* [inside init, on its thread] Fills `place` from the rasters that the instance has asked for so
   * far. Returns 0 if none of them says where it lies. */
  int32_t (*place)(void* context, tessera_map_place* place);
} tessera_ext_map;

#endif
