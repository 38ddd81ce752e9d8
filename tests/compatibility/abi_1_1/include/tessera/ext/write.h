/* Writing a region of a field: painting. */
#ifndef TESSERA_EXT_WRITE_H
#define TESSERA_EXT_WRITE_H

#include "tessera/abi/model.h"

#define TESSERA_EXT_WRITE "tessera.write"
#define TESSERA_EXT_WRITE_REVISION 1

/* A rectangle of the picture (TESSERA_VIEW_PICTURE), wholly inside it. */
typedef struct tessera_patch {
  uint32_t struct_size;
  uint32_t reserved;
  uint64_t field;
  uint64_t x, y, width, height;
  const double* values; /* row by row; NaN leaves a cell as it is */
  /* Since 1.1; 0 and 1 unless the rank is 3. The values then go plane by plane. */
  uint64_t z, depth;
} tessera_patch;

typedef struct tessera_ext_write {
  uint32_t struct_size;
  uint32_t reserved;

  /* [one at a time] */
  tessera_status (*write)(tessera_instance* instance, const tessera_patch* patch,
                          tessera_error* error);
} tessera_ext_write;

#endif
