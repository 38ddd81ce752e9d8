/* A lattice as bands of rows in the host's buffers, for slicing and for ranks.
 *
 * An instance made with TESSERA_SETUP_BANDED holds the parameters and the clock, but no grid. Its
 * `step`, `render` and `write` are unsupported; its `reduce` tells what `accept` was last given.
 * What it saves, followed by all the rows in order, is what a whole instance saves.
 *
 * In a volume, each row of this header is a whole z-plane, and so is each row of pixels. */
#ifndef TESSERA_EXT_BANDS_H
#define TESSERA_EXT_BANDS_H

#include "tessera/ext/write.h"

#define TESSERA_EXT_BANDS "tessera.bands"
#define TESSERA_EXT_BANDS_REVISION 1

typedef struct tessera_band_layout {
  uint32_t struct_size;
  uint32_t wraps; /* row 0 lies below the last row */
  uint64_t row_bytes;
  uint64_t reach;         /* ghost rows needed on each side for each step */
  uint64_t partial_bytes; /* a multiple of 8; all zeros is the partial sum of no rows */
  /* One `advance` takes this much memory on the back end for each row, ghost rows included. */
  uint64_t working_bytes_per_row;
  /* Since 1.1. */
  uint64_t margin;     /* rows on each side that measuring and rendering a band must see */
  uint64_t most_steps; /* in one trip; 0 for no limit */
} tessera_band_layout;

typedef struct tessera_band {
  uint32_t struct_size;
  uint32_t reserved;
  uint64_t first_row;
  uint64_t rows;
  void* data;
  /* Since 1.1, for `measure` and `render` where the layout has a margin: that many rows on each
   * side, the top one first. NULL where the grid ends. */
  const void* above;
  const void* below;
} tessera_band;

/* Where the grid wraps there are always steps * reach + margin ghost rows on each side, even if the
 * grid has fewer rows than that. Otherwise they end where the grid does. */
typedef struct tessera_band_trip {
  uint32_t struct_size;
  uint32_t every_step; /* non-zero: `accept` will be asked for a series */
  const tessera_band* band;
  const void* above; /* the ghost rows, top one first */
  const void* below;
  void* result; /* the band's rows afterwards; may be the band's own data */
  uint64_t steps;
  void* partials; /* written: one partial sum for each step */
} tessera_band_trip;

/* Calls marked [concurrent] may overlap each other, but no other call on the instance. Several
 * `advance` calls at once overlap their uploads, kernels and downloads. */
typedef struct tessera_ext_bands {
  uint32_t struct_size;
  uint32_t reserved;

  /* [one at a time] */
  tessera_status (*layout)(tessera_instance* instance, tessera_band_layout* layout,
                           tessera_error* error);

  /* [concurrent] Main memory that the back end copies fastest. Bands may also lie elsewhere. */
  tessera_status (*allocate)(tessera_instance* instance, uint64_t bytes, void** buffer,
                             tessera_error* error);
  void (*release)(tessera_instance* instance, void* buffer);

  /* [concurrent] Fills the band as it is at step 0. */
  tessera_status (*start)(tessera_instance* instance, const tessera_band* band,
                          tessera_error* error);

  /* [concurrent] Takes steps from the instance's clock, which it leaves alone. */
  tessera_status (*advance)(tessera_instance* instance, const tessera_band_trip* trip,
                            tessera_error* error);

  /* [concurrent] Writes the partial sum of the band as it is, with its share of the hash. */
  tessera_status (*measure)(tessera_instance* instance, const tessera_band* band, void* partial,
                            tessera_error* error);

  /* [concurrent] Adds `count` partial sums into as many others. The order does not matter. */
  tessera_status (*merge)(tessera_instance* instance, void* into, const void* from, uint64_t count,
                          tessera_error* error);

  /* [one at a time] Takes the merged sums of the whole grid from a trip of `steps` steps, moves the
   * clock on, and fills `series` (series.h) if it is not NULL. With `steps` 0 it takes one merged
   * sum from `measure`: that is needed after `start`, `write`, a live change and loading, and
   * before `reduce`. Rows that were advanced past the finishing step are the same as at that step.
   */
  tessera_status (*accept)(tessera_instance* instance, const void* partials, uint64_t steps,
                           double* series, tessera_outcome* outcome, tessera_error* error);

  /* [concurrent] Of the whole view's `pixels`, writes the rows whose first cells are in the band,
   * from the cells that the band holds. */
  tessera_status (*render)(tessera_instance* instance, const tessera_band* band,
                           const tessera_view* view, void* pixels, tessera_error* error);

  /* [concurrent] Writes the part of the patch that lies in the band. */
  tessera_status (*write)(tessera_instance* instance, const tessera_band* band,
                          const tessera_patch* patch, tessera_error* error);
} tessera_ext_bands;

#endif
