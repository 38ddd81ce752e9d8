/* What a front end can draw besides the fields: a scale, arrows, names for codes, and edges. */
#ifndef TESSERA_EXT_SCENE_H
#define TESSERA_EXT_SCENE_H

#include "tessera/abi/model.h"

#define TESSERA_EXT_SCENE "tessera.scene"
#define TESSERA_EXT_SCENE_REVISION 1

/* The model calls those of the host's functions that apply. The host copies what it is given. */
typedef struct tessera_scene {
  uint32_t struct_size;
  uint32_t reserved;
  uint64_t most_arcs; /* a network with more is not wanted; 0 wants none */
  void* context;

  /* The width of a cell, such as 30 "m". */
  void (*scale)(void* context, double cell_width, const char* unit);
  /* A vector that holds all over the grid: x is to the right, and y downwards. */
  void (*arrow)(void* context, const char* name, double x, double y, const char* unit);
  /* What a field's values from `first` to `last` stand for, and their 0xRRGGBB on the backdrop. */
  void (*code)(void* context, const char* field, double first, double last, const char* name,
               uint32_t color);
  /* For each node of a network in turn: those to which its arcs lead. */
  void (*neighbours)(void* context, const uint32_t* nodes, uint64_t count);
} tessera_scene;

typedef struct tessera_ext_scene {
  uint32_t struct_size;
  uint32_t reserved;

  /* [one at a time] Under the instance's present values. */
  tessera_status (*describe)(tessera_instance* instance, const tessera_scene* scene,
                             tessera_error* error);
} tessera_ext_scene;

#endif
