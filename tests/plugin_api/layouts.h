/* The ABI's layouts as one compiler sees them, beside the pinned ones. */
#ifndef TESSERA_TESTS_LAYOUTS_H
#define TESSERA_TESTS_LAYOUTS_H

#include "tessera/plugin.h"

struct layout {
  const char* name;
  size_t offset, pinned_offset, size, pinned_size;
};

#define PIN_STRUCT(type, size) {#type, offsetof(type, struct_size), 0, sizeof(type), size},
/* NOLINTBEGIN(bugprone-sizeof-expression): a pointer's own size is what is pinned */
#define PIN(type, member, offset, size) \
  {#type "." #member, offsetof(type, member), offset, sizeof(((type*)0)->member), size},
/* NOLINTEND(bugprone-sizeof-expression) */

static const struct layout pinned_layouts[] = {
#include "tests/plugin_api/layouts.inc"
};

#endif
