/* A plugin of ABI 1.1. Frozen. Its model `stack` is a volume, and its language makes the same on
 * hexagons, a line or a network. A row is a plane, a row or a node, and rows wrap round.
 *
 * Cell i starts as (seed + 3 replica + 7 i) % 100.
 * A step makes it (above + 2 below + 100 gain + step) % 100.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tessera/ext/clock.h"
#include "tessera/ext/scene.h"
#include "tessera/plugin.h"

enum { SIDE = 4, PLANES = 128, CELLS = SIDE * SIDE * PLANES, MOST_STEPS = 2, WINDOW = 2 * CELLS };
enum { RATES, GRAPH, WIDTH, HEIGHT, DEPTH, PARAMETERS };
enum { CELL, ODD, RISE, PEER, FIELDS };
enum { VOLUME, HEXAGONS, LINE, NETWORK, KINDS };

typedef struct {
  tessera_model model;
  int kind;
} kind_of_model;

typedef struct {
  uint64_t climbs, hash;
} sums;

struct tessera_instance {
  struct {
    uint64_t step;
    double time;
  } clock;
  int32_t gain, banded;
  uint64_t shape[3], row, rows;
  tessera_instance_info info;
  sums accepted;
  int32_t first[CELLS], cells[CELLS], ghosts[CELLS];
};

static const tessera_value a_quarter = {sizeof a_quarter, TESSERA_VALUE_DEFAULT, 0, 0,
                                        "gain = 0.25"};
static const tessera_value three = {sizeof three, TESSERA_VALUE_DEFAULT, 3, 0, NULL};
static const tessera_value deep = {sizeof deep, TESSERA_VALUE_DEFAULT, PLANES, 0, NULL};
static const tessera_parameter rates = {.struct_size = sizeof rates,
                                        .type = TESSERA_PARAMETER_TEXT,
                                        .name = "rates",
                                        .help = "Defines gain",
                                        .default_value = &a_quarter,
                                        .flags = TESSERA_PARAMETER_NAMES_NUMBERS};
static const tessera_parameter graph = {.struct_size = sizeof graph,
                                        .type = TESSERA_PARAMETER_GRAPH,
                                        .name = "graph",
                                        .help = "Names the nodes"};
#define A_SIDE(called, value, most)                                                                \
  {                                                                                                \
    .struct_size = sizeof(tessera_parameter), .type = TESSERA_PARAMETER_INTEGER, .name = (called), \
    .help = "In cells", .default_value = (value), .minimum = 1, .maximum = (most)                  \
  }
static const tessera_parameter sides[] = {
    A_SIDE("width", &three, SIDE), A_SIDE("height", &three, SIDE), A_SIDE("depth", &deep, PLANES)};
static const tessera_parameter* const parameters[] = {&rates, &graph, sides, sides + 1, sides + 2};

static const tessera_category even = {sizeof even, 0x000000, "even", 255, 0};
static const tessera_category uneven = {sizeof uneven, 0xFF0000, "uneven", 255, 0};
static const tessera_category* const parities[] = {&even, &uneven};
#define A_FIELD(called, says, ...)                                                          \
  {                                                                                         \
    .struct_size = sizeof(tessera_field), .element = TESSERA_ELEMENT_I32, .name = (called), \
    .help = (says), __VA_ARGS__                                                             \
  }
static const tessera_field cell =
    A_FIELD("cell", "Its number", .flags = TESSERA_FIELD_INPUT | TESSERA_FIELD_WRITABLE);
static const tessera_field odd =
    A_FIELD("odd", "Its last bit", .categories = parities, .category_count = 2,
            .flags = TESSERA_FIELD_OVERLAY | TESSERA_FIELD_NAMES_CATEGORIES);
static const tessera_field rise = A_FIELD("rise", "Below less above", .vector = "slope", .axis = 1);
static const tessera_field peer =
    A_FIELD("peer", "The row below", .flags = TESSERA_FIELD_NAMES_NODES);
static const tessera_field* const fields[] = {&cell, &odd, &rise, &peer};

static const tessera_observable age = {
    sizeof age, TESSERA_OBSERVABLE_TIME, "age", "Half the steps", "s", 0, NULL};
static const tessera_observable climbs = {
    sizeof climbs, TESSERA_OBSERVABLE_INTEGER, "climbs", "Cells that rise", NULL, 0, NULL};
static const tessera_observable* const observables[] = {&age, &climbs};

static int kind_of(const tessera_model* model) { return ((const kind_of_model*)model)->kind; }

static tessera_status refuse(tessera_error* error, const char* place, const char* reason) {
  snprintf(error->message, sizeof error->message, "%s%s", place, reason);
  return TESSERA_INVALID;
}

/* Rows, wherever they are held: the band's own, or kept by the instance. */

static tessera_band whole(tessera_instance* self) {
  memcpy(self->ghosts, self->cells, sizeof self->cells);
  return (tessera_band){sizeof(tessera_band), 0, 0, self->rows, NULL, NULL, NULL};
}

static int32_t* rows_of(tessera_instance* self, const tessera_band* band) {
  return band->data != NULL ? band->data : self->cells + band->first_row * self->row;
}

static size_t bytes_of(const tessera_instance* self, uint64_t rows) {
  return rows * self->row * sizeof(int32_t);
}

static void gather(tessera_instance* self, const tessera_band* band, const int32_t* above,
                   const int32_t* below, uint64_t ghosts, int32_t* window) {
  memcpy(window + ghosts * self->row, rows_of(self, band), bytes_of(self, band->rows));
  for (uint64_t i = 0; i < ghosts; ++i) {
    const uint64_t up = (band->first_row + ghosts * (self->rows - 1) + i) % self->rows;
    const uint64_t down = (band->first_row + band->rows + i) % self->rows;
    memcpy(window + i * self->row,
           above != NULL ? above + i * self->row : self->ghosts + up * self->row,
           bytes_of(self, 1));
    memcpy(window + (ghosts + band->rows + i) * self->row,
           below != NULL ? below + i * self->row : self->ghosts + down * self->row,
           bytes_of(self, 1));
  }
}

static sums add_up(const tessera_instance* self, const tessera_band* band, const int32_t* cells) {
  sums total = {0, 0};
  for (uint64_t i = 0; i < band->rows * self->row; ++i) {
    total.climbs += cells[i + self->row] > (cells - self->row)[i];
    total.hash += tessera_hash_term(0, band->first_row * self->row + i, (uint64_t)cells[i]);
  }
  return total;
}

static int holds(const tessera_instance* self, const tessera_band* band, uint64_t index) {
  return index / self->row - band->first_row < band->rows;
}

static uint64_t index_at(const tessera_instance* self, uint64_t x, uint64_t y, uint64_t z) {
  return (z * self->shape[1] + y) * self->shape[2] + x;
}

/* tessera.bands */

static tessera_status lay_out(tessera_instance* self, tessera_band_layout* layout,
                              tessera_error* error) {
  if (!TESSERA_HAS(tessera_band_layout, layout, most_steps)) return refuse(error, "", "no margin");
  layout->wraps = 1;
  layout->row_bytes = layout->working_bytes_per_row = bytes_of(self, 1);
  layout->reach = layout->margin = 1;
  layout->partial_bytes = sizeof(sums);
  layout->most_steps = MOST_STEPS;
  return TESSERA_OK;
}

static tessera_status allocate(tessera_instance* self, uint64_t bytes, void** buffer,
                               tessera_error* error) {
  (void)self, (void)error;
  *buffer = malloc(bytes);
  return *buffer != NULL ? TESSERA_OK : TESSERA_OUT_OF_MEMORY;
}

static void release(tessera_instance* self, void* buffer) {
  (void)self;
  free(buffer);
}

static tessera_status start(tessera_instance* self, const tessera_band* band,
                            tessera_error* error) {
  (void)error;
  memcpy(rows_of(self, band), self->first + band->first_row * self->row,
         bytes_of(self, band->rows));
  return TESSERA_OK;
}

static tessera_status advance(tessera_instance* self, const tessera_band_trip* trip,
                              tessera_error* error) {
  if (trip->steps > MOST_STEPS) return refuse(error, "", "the trip is too long");
  const tessera_band* const band = trip->band;
  const uint64_t ghosts = trip->steps + 1;
  int32_t now[WINDOW] = {0};
  int32_t before[WINDOW];
  gather(self, band, trip->above, trip->below, ghosts, now);
  for (uint64_t done = 0; done < trip->steps; ++done) {
    const int32_t added = self->gain + (int32_t)((self->clock.step + done) % 100);
    memcpy(before, now, sizeof now);
    for (uint64_t i = self->row; i < (band->rows + 2 * ghosts - 1) * self->row; ++i)
      now[i] = (before[i - self->row] + 2 * before[i + self->row] + added) % 100;
    ((sums*)trip->partials)[done] = add_up(self, band, now + ghosts * self->row);
  }
  memcpy(band->data != NULL ? trip->result : rows_of(self, band), now + ghosts * self->row,
         bytes_of(self, band->rows));
  return TESSERA_OK;
}

static tessera_status measure(tessera_instance* self, const tessera_band* band, void* partial,
                              tessera_error* error) {
  (void)error;
  int32_t window[WINDOW] = {0};
  gather(self, band, band->above, band->below, 1, window);
  *(sums*)partial = add_up(self, band, window + self->row);
  return TESSERA_OK;
}

static tessera_status merge(tessera_instance* self, void* into, const void* from, uint64_t count,
                            tessera_error* error) {
  (void)self, (void)error;
  for (uint64_t i = 0; i < 2 * count; ++i) ((uint64_t*)into)[i] += ((const uint64_t*)from)[i];
  return TESSERA_OK;
}

static tessera_status take_sums(tessera_instance* self, const void* partials, uint64_t steps,
                                double* series, tessera_outcome* outcome, tessera_error* error) {
  (void)error;
  const sums* const each = partials;
  self->accepted = each[steps > 0 ? steps - 1 : 0];
  for (uint64_t done = 0; done < steps; ++done) {
    ++self->clock.step;
    self->clock.time += 0.5;
    if (series == NULL) continue;
    series[2 * done] = self->clock.time;
    series[2 * done + 1] = (double)each[done].climbs;
  }
  outcome->steps_done = steps;
  return TESSERA_OK;
}

static tessera_status show_band(tessera_instance* self, const tessera_band* band,
                                const tessera_view* view, void* pixels, tessera_error* error) {
  (void)error;
  int32_t window[WINDOW] = {0};
  gather(self, band, band->above, band->below, 1, window);
  const uint64_t plane = view->pixels_x * view->pixels_y;
  for (uint64_t at = 0; at < plane * view->pixels_z; ++at) {
    const uint64_t index =
        index_at(self, view->x + at % view->pixels_x * view->width / view->pixels_x,
                 view->y + at % plane / view->pixels_x * view->height / view->pixels_y,
                 view->z + at / plane * view->depth / view->pixels_z);
    if (!holds(self, band, index)) continue;
    const int32_t* const above = window + (index - band->first_row * self->row);
    const int32_t values[FIELDS] = {above[self->row], above[self->row] & 1,
                                    above[2 * self->row] - *above,
                                    (int32_t)((index / self->row + 1) % self->rows)};
    if (view->mode == TESSERA_VIEW_PLACES) {
      ((int64_t*)pixels)[at] = (int64_t)index;
    } else {
      ((int32_t*)pixels)[at] = values[view->field];
    }
  }
  return TESSERA_OK;
}

static tessera_status paint_band(tessera_instance* self, const tessera_band* band,
                                 const tessera_patch* patch, tessera_error* error) {
  (void)error;
  const uint64_t plane = patch->width * patch->height;
  for (uint64_t at = 0; at < plane * patch->depth; ++at) {
    const uint64_t index = index_at(self, patch->x + at % patch->width,
                                    patch->y + at % plane / patch->width, patch->z + at / plane);
    if (holds(self, band, index) && patch->values[at] >= 0 && patch->values[at] < 100)
      rows_of(self, band)[index - band->first_row * self->row] = (int32_t)patch->values[at];
  }
  return TESSERA_OK;
}

/* tessera.resident */

static tessera_status keep(tessera_instance* self, const tessera_band* const* bands,
                           uint64_t band_count, uint64_t ghost_rows, tessera_error* error) {
  (void)bands, (void)band_count, (void)ghost_rows, (void)error;
  self->info.kernels = "resident";
  return TESSERA_OK;
}

static tessera_status share_ghosts(tessera_instance* self, uint64_t steps, tessera_error* error) {
  (void)steps, (void)error;
  whole(self);
  return TESSERA_OK;
}

static tessera_status fetch(tessera_instance* self, const tessera_band* rows,
                            tessera_error* error) {
  (void)error;
  memcpy(rows->data, self->cells + rows->first_row * self->row, bytes_of(self, rows->rows));
  return TESSERA_OK;
}

static tessera_status store(tessera_instance* self, const tessera_band* rows,
                            tessera_error* error) {
  (void)error;
  memcpy(self->cells + rows->first_row * self->row, rows->data, bytes_of(self, rows->rows));
  return TESSERA_OK;
}

/* The core */

static tessera_status read_start(tessera_instance* self, const tessera_setup* setup,
                                 tessera_error* error) {
  const tessera_host* const host = setup->host;
  const tessera_raster* input = NULL;
  const tessera_status status = host->raster(host->context, "cell", &input, error);
  if (status != TESSERA_OK) return status;
  const uint64_t count = self->row * self->rows;
  if (input != NULL && input->width * input->height * input->depth != count)
    return refuse(error, "", "the input has another size");
  for (uint64_t i = 0; i < count; ++i)
    self->first[i] = (int32_t)((input != NULL ? (uint64_t)input->values[i]
                                              : setup->seed + 3 * setup->replica + 7 * i) %
                               100);
  memcpy(self->cells, self->first, sizeof self->cells);

  const tessera_ext_map* const map = host->extension(host->context, TESSERA_EXT_MAP, 1);
  tessera_map_place place = {.struct_size = sizeof place};
  if (map != NULL && map->place(host->context, &place)) {
    char note[96];
    snprintf(note, sizeof note, "it lies at %g, %g, in cells of %g by %g", place.left, place.top,
             place.cell_width, place.cell_height);
    host->log(host->context, TESSERA_LOG_NOTE, note);
  }
  return TESSERA_OK;
}

static tessera_status make_instance(const tessera_model* model, const tessera_setup* setup,
                                    tessera_instance** made, tessera_error* error) {
  const int kind = kind_of(model);
  const tessera_graph* nodes = NULL;
  if (kind == NETWORK) {
    const tessera_status status =
        setup->host->graph(setup->host->context, "graph", 0, &nodes, error);
    if (status != TESSERA_OK) return status;
  }
  if (nodes != NULL && nodes->node_count > CELLS) return refuse(error, "", "too many nodes");
  const char* const number = strchr(setup->values[RATES]->text, '=');
  const double gain = number != NULL ? strtod(number + 1, NULL) : -1;
  if (!(gain >= 0 && gain <= 1)) return refuse(error, "", "rates must define gain");

  tessera_instance* const self = calloc(1, sizeof *self);
  if (self == NULL) return TESSERA_OUT_OF_MEMORY;
  const uint64_t width =
      nodes != NULL ? nodes->node_count : (uint64_t)setup->values[WIDTH]->integer;
  const uint32_t rank = (uint32_t[KINDS]){3, 2, 2, 1}[kind];
  self->gain = (int32_t)(100 * gain);
  self->banded = (setup->flags & TESSERA_SETUP_BANDED) != 0;
  self->shape[0] = kind == VOLUME ? setup->values[DEPTH]->integer : 1;
  self->shape[1] = kind <= HEXAGONS ? setup->values[HEIGHT]->integer : 1;
  self->shape[2] = width;
  self->rows = self->shape[3 - rank];
  self->row = self->shape[0] * self->shape[1] * width / self->rows;
  self->info = (tessera_instance_info){
      .struct_size = sizeof self->info,
      .rank = rank,
      .shape = self->shape + 3 - rank,
      .picture_width = width,
      .picture_height = self->shape[1],
      .fields = fields,
      .field_count = model->field_count,
      .observables = observables,
      .observable_count = 2,
      .updates_per_step = self->row * self->rows,
      .lattice =
          (tessera_lattice_kind[KINDS]){
              [HEXAGONS] = TESSERA_LATTICE_HEXAGONAL, [LINE] = TESSERA_LATTICE_LINE}[kind],
      .kernels = "loops"};
  const tessera_status status = read_start(self, setup, error);
  if (status == TESSERA_OK) {
    *made = self;
  } else {
    free(self);
  }
  return status;
}

static void destroy(tessera_instance* self) { free(self); }

static tessera_status tell(tessera_instance* self, const tessera_instance_info** info,
                           tessera_error* error) {
  (void)error;
  *info = &self->info;
  return TESSERA_OK;
}

static tessera_status take_steps(tessera_instance* self, uint64_t steps, tessera_outcome* outcome,
                                 tessera_error* error) {
  for (uint64_t done = 0; done < steps; ++done) {
    const tessera_band band = whole(self);
    sums total;
    const tessera_band_trip trip = {sizeof trip, 0, &band, NULL, NULL, NULL, 1, &total};
    advance(self, &trip, error);
    take_sums(self, &total, 1, NULL, outcome, error);
  }
  outcome->steps_done = steps;
  return TESSERA_OK;
}

static tessera_status show(tessera_instance* self, const tessera_view* view, void* pixels,
                           tessera_error* error) {
  const tessera_band band = whole(self);
  return show_band(self, &band, view, pixels, error);
}

static tessera_status observe(tessera_instance* self, tessera_reduction* reduction,
                              tessera_error* error) {
  if (!self->banded) {
    const tessera_band band = whole(self);
    measure(self, &band, &self->accepted, error);
  }
  reduction->scalars[0] = self->clock.time;
  reduction->scalars[1] = (double)self->accepted.climbs;
  reduction->hash = self->accepted.hash;
  reduction->provided = TESSERA_REDUCE_HASH;
  return TESSERA_OK;
}

/* The other extensions of a model */

static tessera_status paint(tessera_instance* self, const tessera_patch* patch,
                            tessera_error* error) {
  const tessera_band band = whole(self);
  return paint_band(self, &band, patch, error);
}

static tessera_status save(tessera_instance* self, const tessera_stream* stream,
                           tessera_error* error) {
  const tessera_status status =
      stream->write(stream->context, &self->clock, sizeof self->clock, error);
  if (status != TESSERA_OK || self->banded) return status;
  return stream->write(stream->context, self->cells, bytes_of(self, self->rows), error);
}

static tessera_status load(tessera_instance* self, const tessera_stream* stream,
                           tessera_error* error) {
  const tessera_status status =
      stream->read(stream->context, &self->clock, sizeof self->clock, error);
  if (status != TESSERA_OK || self->banded) return status;
  return stream->read(stream->context, self->cells, bytes_of(self, self->rows), error);
}

static tessera_status set_clock(tessera_instance* self, uint64_t step, double time,
                                tessera_error* error) {
  (void)error;
  self->clock.step = step;
  self->clock.time = time;
  return TESSERA_OK;
}

static tessera_status query(const tessera_model* model, tessera_usage* usage,
                            tessera_error* error) {
  (void)error;
  usage->ending = TESSERA_ENDING_NEVER;
  if (kind_of(model) != NETWORK) usage->unused(usage->context, GRAPH, "it has no nodes");
  return TESSERA_OK;
}

static tessera_status describe(tessera_instance* self, const tessera_scene* scene,
                               tessera_error* error) {
  (void)error;
  scene->scale(scene->context, 30, "m");
  scene->arrow(scene->context, "drift", self->gain, -1, "m/s");
  scene->code(scene->context, "cell", 50, 99, "high", 0x123456);
  if (self->info.rank != 1 || self->rows > scene->most_arcs) return TESSERA_OK;
  for (uint64_t node = 0; node < self->rows; ++node)
    scene->neighbours(scene->context, &(uint32_t){(uint32_t)((node + 1) % self->rows)}, 1);
  return TESSERA_OK;
}

static const void* offer(const tessera_model* model, const char* name, uint32_t revision) {
  static const tessera_ext_write writing = {sizeof writing, 0, paint};
  static const tessera_ext_state state = {sizeof state, 0, save, load};
  static const tessera_ext_clock clock = {sizeof clock, 0, set_clock};
  static const tessera_ext_usage usage = {sizeof usage, 0, query};
  static const tessera_ext_scene scene = {sizeof scene, 0, describe};
  static const tessera_ext_bands bands = {sizeof bands, 0,         lay_out,   allocate,
                                          release,      start,     advance,   measure,
                                          merge,        take_sums, show_band, paint_band};
  static const tessera_ext_resident resident = {sizeof resident, 0,     keep,
                                                share_ghosts,    fetch, store};
  static const tessera_benchmark stored = {.struct_size = sizeof stored,
                                           .backend = TESSERA_BACKEND_CPU,
                                           .name = "stored",
                                           .steps = 4,
                                           .bytes_per_update = 8,
                                           .writes_results = 1};
  static const tessera_benchmark* const workloads[] = {&stored};
  static const tessera_ext_benchmarks benchmarks = {sizeof benchmarks, 0, workloads, 1};
  if (revision != 1) return NULL;
  if (strcmp(name, TESSERA_EXT_WRITE) == 0) return &writing;
  if (strcmp(name, TESSERA_EXT_STATE) == 0) return &state;
  if (strcmp(name, TESSERA_EXT_CLOCK) == 0) return &clock;
  if (strcmp(name, TESSERA_EXT_USAGE) == 0) return &usage;
  if (strcmp(name, TESSERA_EXT_SCENE) == 0) return &scene;
  if (kind_of(model) != VOLUME) return NULL;
  if (strcmp(name, TESSERA_EXT_BANDS) == 0) return &bands;
  if (strcmp(name, TESSERA_EXT_RESIDENT) == 0) return &resident;
  return strcmp(name, TESSERA_EXT_BENCHMARKS) == 0 ? &benchmarks : NULL;
}

static const kind_of_model stack = {{.struct_size = sizeof(tessera_model),
                                     .backends = TESSERA_BACKEND_CPU,
                                     .name = "stack",
                                     .summary = "Rows that mix",
                                     .version = "1",
                                     .default_steps = 5,
                                     .parameters = parameters,
                                     .parameter_count = PARAMETERS,
                                     .fields = fields,
                                     .field_count = PEER,
                                     .observables = observables,
                                     .observable_count = 2,
                                     .init = make_instance,
                                     .destroy = destroy,
                                     .info = tell,
                                     .step = take_steps,
                                     .render = show,
                                     .reduce = observe,
                                     .extension = offer,
                                     .about = "It stands for every plugin of its time."},
                                    VOLUME};

/* tessera.language: the text is "[model]", and on the next line a comment that names the kind. */

static tessera_status make_model(const tessera_model_text* text, const tessera_model** model,
                                 tessera_error* error) {
  static const char* const names[KINDS] = {NULL, "hexagons", "line", "network"};
  for (int kind = HEXAGONS; kind < KINDS; ++kind) {
    char known[32];
    const size_t bytes = snprintf(known, sizeof known, "[model]\n# %s\n", names[kind]);
    if (text->bytes < bytes || memcmp(text->text, known, bytes) != 0) continue;
    kind_of_model* const made = malloc(sizeof *made);
    if (made == NULL) return TESSERA_OUT_OF_MEMORY;
    *made = (kind_of_model){stack.model, kind};
    made->model.name = names[kind];
    made->model.parameter_count = kind == HEXAGONS ? DEPTH : HEIGHT;
    made->model.field_count = kind == NETWORK ? FIELDS : PEER;
    *model = &made->model;
    return TESSERA_OK;
  }
  return refuse(error, text->file, ":2:3: no such kind");
}

static void free_model(const tessera_model* model) { free((void*)model); }

static const void* offer_language(const char* name, uint32_t revision) {
  static const tessera_ext_language language = {sizeof language, 0, make_model, free_model};
  return revision == 1 && strcmp(name, TESSERA_EXT_LANGUAGE) == 0 ? &language : NULL;
}

const tessera_plugin* tessera_plugin_entry(void) {
  static const tessera_model* const models[] = {&stack.model};
  static const tessera_plugin entry = {sizeof entry, 1, 1, models, 1, NULL, offer_language};
  return &entry;
}
