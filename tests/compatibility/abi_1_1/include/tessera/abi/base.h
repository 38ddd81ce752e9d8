/* Versions, statuses and element types.
 *
 * Every struct begins with `struct_size`, set by whoever allocated it, and only ever grows at its
 * end: check TESSERA_HAS before touching a member that came after ABI 1.0. Lists hold pointers.
 * Text is UTF-8 and ends in a zero byte. Pointers passed to a call live until it returns, unless
 * its comment says otherwise. Unknown flags are ignored. */
#ifndef TESSERA_ABI_BASE_H
#define TESSERA_ABI_BASE_H

#include <stddef.h>
#include <stdint.h>

/* A host loads plugins of its own major version and of its own or an earlier minor version. */
#define TESSERA_ABI_MAJOR 1
#define TESSERA_ABI_MINOR 1

#define TESSERA_HAS(type, pointer, member) \
  ((pointer)->struct_size >= offsetof(type, member) + sizeof((pointer)->member))

typedef int32_t tessera_status;
enum {
  TESSERA_OK = 0,
  TESSERA_INVALID = 1,       /* a value or an input is wrong; the instance is unchanged */
  TESSERA_OUT_OF_MEMORY = 2, /* the instance is unchanged */
  TESSERA_UNSUPPORTED = 3,   /* not on this machine or in this mode; the instance is unchanged */
  TESSERA_CANCELLED = 4,     /* the host asked to stop; the instance is at a whole step */
  TESSERA_FAILED = 5         /* the instance can only be destroyed */
};

enum { TESSERA_MESSAGE_BYTES = 1020 };

/* The callee writes the cause here whenever it returns anything but TESSERA_OK. */
typedef struct tessera_error {
  uint32_t struct_size;
  char message[TESSERA_MESSAGE_BYTES];
} tessera_error;

typedef uint32_t tessera_backend;
enum { TESSERA_BACKEND_CPU = 1, TESSERA_BACKEND_CUDA = 2 };

typedef uint32_t tessera_element;
enum {
  TESSERA_ELEMENT_U8 = 1,
  TESSERA_ELEMENT_I32 = 2,
  TESSERA_ELEMENT_I64 = 3,
  TESSERA_ELEMENT_F32 = 4,
  TESSERA_ELEMENT_F64 = 5
};

/* One running model. Each plugin defines it for itself. */
typedef struct tessera_instance tessera_instance;

#endif
