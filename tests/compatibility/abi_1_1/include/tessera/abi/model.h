/* A model: its description and its core calls.
 *
 * Calls marked [one at a time] may come from any thread, but never two at once on one instance.
 * Different instances run side by side. Every call has finished its device work when it returns. */
#ifndef TESSERA_ABI_MODEL_H
#define TESSERA_ABI_MODEL_H

#include "tessera/abi/host.h"
#include "tessera/abi/output.h"

enum {
  TESSERA_SETUP_PLAIN = 1, /* take the simplest code path, against which fast ones are checked */
  TESSERA_SETUP_BANDED = 2 /* hold no grid: the host keeps it (ext/bands.h) */
};

typedef struct tessera_setup {
  uint32_t struct_size;
  tessera_backend backend;
  const tessera_host* host;
  const tessera_value* const* values; /* one per parameter, in order, within their ranges */
  uint64_t value_count;
  uint64_t seed;
  uint64_t replica;
  uint32_t device; /* which GPU */
  uint32_t flags;
} tessera_setup;

typedef struct tessera_outcome {
  uint32_t struct_size;
  uint32_t finished;   /* nothing can change any more, unless the state or a parameter is changed */
  uint64_t steps_done; /* by this call; fewer than asked only if finished or cancelled */
} tessera_outcome;

enum {
  TESSERA_VIEW_PICTURE = 0, /* the region is part of picture_width x picture_height */
  TESSERA_VIEW_NODES = 1,   /* rank 1: nodes x to x + width - 1, one a pixel, in a single row */
  TESSERA_VIEW_PLACES = 2   /* rank 1: as PICTURE, but gives each place's node, as I64 */
};

/* Pixel column i shows the cells from x + i * width / pixels_x up to the next pixel's first, and
 * at least one; rows and planes likewise. The model chooses which of them a pixel shows, so that
 * small features survive. Places that hold no node give -1, or 255 as U8, or NaN as a real. */
typedef struct tessera_view {
  uint32_t struct_size;
  uint32_t mode;
  uint64_t field; /* index in the instance's fields */
  uint64_t x, y, width, height;
  uint64_t pixels_x, pixels_y;
  /* Since 1.1; 0, 1 and 1 unless the rank is 3. A box one cell thick is a slice. */
  uint64_t z, depth, pixels_z;
} tessera_view;

enum { TESSERA_REDUCE_HASH = 1 };

typedef struct tessera_reduction {
  uint32_t struct_size;
  uint32_t wanted; /* set by the host */
  double* scalars; /* the scalar observables, in order */
  double* arrays;  /* the array observables, one after another; NULL if not wanted */
  uint64_t hash;   /* see hash.h; if none is provided, the host hashes the fields */
  uint32_t provided;
  uint32_t reserved;
} tessera_reduction;

/* Everything here lives as long as the library, and reading it touches no GPU. */
typedef struct tessera_model {
  uint32_t struct_size;
  uint32_t backends; /* TESSERA_BACKEND_* joined with | */
  const char* name;
  const char* summary;
  const char* version;
  uint64_t default_steps;
  const tessera_parameter* const* parameters;
  uint64_t parameter_count;
  const tessera_preset* const* presets;
  uint64_t preset_count;
  const tessera_field* const* fields; /* as under the default parameters */
  uint64_t field_count;
  const tessera_observable* const* observables;
  uint64_t observable_count;

  /* [any thread] Makes an instance at step 0. */
  tessera_status (*init)(const struct tessera_model* model, const tessera_setup* setup,
                         tessera_instance** instance, tessera_error* error);

  /* [one at a time] */
  void (*destroy)(tessera_instance* instance);

  /* [one at a time] The result lives until the next call of `info` or `destroy`. Only `values`,
   * `memory_bytes` and `kernels` ever change. */
  tessera_status (*info)(tessera_instance* instance, const tessera_instance_info** info,
                         tessera_error* error);

  /* [one at a time] Advances `steps` steps; with 0 it only says whether the run has finished. */
  tessera_status (*step)(tessera_instance* instance, uint64_t steps, tessera_outcome* outcome,
                         tessera_error* error);

  /* [one at a time] Writes an element of the field's type for each pixel: x runs fastest, then y.
   */
  tessera_status (*render)(tessera_instance* instance, const tessera_view* view, void* pixels,
                           tessera_error* error);

  /* [one at a time] */
  tessera_status (*reduce)(tessera_instance* instance, tessera_reduction* reduction,
                           tessera_error* error);

  /* [any thread] An extension's table, or NULL. The pointer itself may be NULL. */
  const void* (*extension)(const struct tessera_model* model, const char* name, uint32_t revision);

  /* Since 1.1. */
  const char* about; /* background, things to try and citations, as plain text; may be NULL */
} tessera_model;

#endif
