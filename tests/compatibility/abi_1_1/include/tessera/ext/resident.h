/* Bands (bands.h) that stay in the back end's memory, so that only ghost rows travel.
 *
 * Once rows are kept, a tessera_band whose `data` is NULL stands for them in the calls of bands.h.
 * For `render` and `write` it may be any part of a kept band, and otherwise it is a whole one.
 * `advance` then works in place and ignores `result`; where `above` or `below` is NULL it uses the
 * ghost rows that `share_ghosts` gave. Calls marked [concurrent] may overlap for different kept
 * bands only.
 *
 * Where the layout has a margin, `measure` and `render` take whole kept bands, and treat a band's
 * `above` and `below` as `advance` does a trip's. */
#ifndef TESSERA_EXT_RESIDENT_H
#define TESSERA_EXT_RESIDENT_H

#include "tessera/ext/bands.h"

#define TESSERA_EXT_RESIDENT "tessera.resident"
#define TESSERA_EXT_RESIDENT_REVISION 1

typedef struct tessera_ext_resident {
  uint32_t struct_size;
  uint32_t reserved;

  /* [one at a time] Makes room for bands that follow one another downwards, each of at least
   * `ghost_rows` rows and with room for as many on each side. That takes `working_bytes_per_row`.
   * After TESSERA_OUT_OF_MEMORY or TESSERA_UNSUPPORTED the host holds the rows itself. */
  tessera_status (*keep)(tessera_instance* instance, const tessera_band* const* bands,
                         uint64_t band_count, uint64_t ghost_rows, tessera_error* error);

  /* [one at a time] Gives each kept band the ghost rows for a trip of `steps` steps that lie in the
   * kept bands beside it. With `steps` 0 those are the margin, for `measure` and `render`. */
  tessera_status (*share_ghosts)(tessera_instance* instance, uint64_t steps, tessera_error* error);

  /* [concurrent] Copy some rows of one kept band to `data`, and from it. */
  tessera_status (*fetch)(tessera_instance* instance, const tessera_band* rows,
                          tessera_error* error);
  tessera_status (*store)(tessera_instance* instance, const tessera_band* rows,
                          tessera_error* error);
} tessera_ext_resident;

#endif
