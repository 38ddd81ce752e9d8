/* Rendering into a GPU's memory, for arrays that other libraries go on with there.
 * plugin.h does not include this header. */
#ifndef TESSERA_EXT_DEVICE_H
#define TESSERA_EXT_DEVICE_H

#include "tessera/abi/model.h"

#define TESSERA_EXT_DEVICE "tessera.device"
#define TESSERA_EXT_DEVICE_REVISION 1

typedef struct tessera_ext_device {
  uint32_t struct_size;
  uint32_t reserved;

  /* [one at a time] As the model's `render`, but `pixels` lie on the instance's GPU, in its primary
   * context. Gives TESSERA_UNSUPPORTED for a field that is not held there. */
  tessera_status (*render)(tessera_instance* instance, const tessera_view* view, void* pixels,
                           tessera_error* error);
} tessera_ext_device;

#endif
