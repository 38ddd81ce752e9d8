/* A lattice whose every result can be worked out by hand: each step adds `rate` to each cell.
 * The model "counter" has the extensions and a hash; "bare" is the same with the core calls alone.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lists.h"

/* Another build of the same version, with other results. */
#ifndef COUNTER_DRIFT
#define COUNTER_DRIFT 0
#endif

enum { WIDTH, HEIGHT, RATE, GAIN, NOISY, FAULT, FAULT_STEP, LIMIT, TINT, LABEL, MAP, PARAMETERS };
enum { NO_FAULT, FAILS, TURNS_NAN, STALLS, CHEATS };
enum { COUNT_FIELD, LEVEL_FIELD, ODD_AT_FIELD };

static const char* const faults[] = {"none", "fails", "turns-nan", "stalls", "cheats"};

static const tessera_parameter* const parameters[] = {
    PARAMETER("width", INTEGER, .default_value = DEFAULT(.integer = 6), .minimum = 1,
              .maximum = 1e9),
    PARAMETER("height", INTEGER, .default_value = DEFAULT(.integer = 4), .minimum = 1,
              .maximum = 1e9),
    PARAMETER("rate", INTEGER, .default_value = DEFAULT(.integer = 1), .maximum = 9,
              .help = "Added at each step", .flags = TESSERA_PARAMETER_LIVE),
    PARAMETER("gain", REAL, .default_value = DEFAULT(.real = 0.1), .maximum = HUGE_VAL),
    PARAMETER("noisy", BOOL, .default_value = DEFAULT(.integer = 0)),
    PARAMETER("fault", CHOICE, .default_value = DEFAULT(.integer = NO_FAULT), .choices = faults,
              .choice_count = COUNT(faults)),
    PARAMETER("fault_step", INTEGER, .default_value = DEFAULT(.integer = 5), .maximum = 1e9),
    PARAMETER("limit", INTEGER, .maximum = 1e9, .help = "Finished once the first cell has this"),
    PARAMETER("tint", COLOR, .default_value = DEFAULT(.integer = 0x414b41)),
    PARAMETER("label", TEXT, .help = "Logged at the start"),
    PARAMETER("map", IMAGE, .help = "Gives the size")};

static const tessera_setting* const fast[] = {ITEM(tessera_setting, .name = "rate", .value = "5"),
                                              ITEM(tessera_setting, .name = "size", .value = "3")};
static const tessera_preset* const presets[] = {
    ITEM(tessera_preset, .name = "fast", .settings = fast, .setting_count = COUNT(fast))};

static const tessera_field* const fields[] = {
    FIELD("count", I32, .palette = "grey", .maximum = 10,
          .flags = TESSERA_FIELD_INPUT | TESSERA_FIELD_WRITABLE | TESSERA_FIELD_SHOWN),
    FIELD("level", F32, .flags = TESSERA_FIELD_INPUT),
    FIELD("odd_at", I32, .missing = -1, .flags = TESSERA_FIELD_HAS_MISSING)};

static const double parity_edges[] = {0, 1, 2};
static const tessera_observable* const observables[] = {
    ITEM(tessera_observable, .name = "total", .flags = TESSERA_OBSERVABLE_INTEGER),
    ITEM(tessera_observable, .name = "parity", .length = 2, .bin_edges = parity_edges),
    ITEM(tessera_observable, .name = "first")};

struct tessera_instance {
  const tessera_host* host;
  tessera_value values[PARAMETERS];
  const tessera_value* value_list[PARAMETERS];
  tessera_instance_info info;
  uint64_t shape[2], cells, step, seed;
  int has_hash, plain;
  const tessera_raster* level;
  int32_t* count;
};

static int64_t number(const tessera_instance* self, int parameter) {
  return self->values[parameter].integer;
}

static int has_fault(const tessera_instance* self, int fault) {
  return number(self, FAULT) == fault && self->step >= (uint64_t)number(self, FAULT_STEP);
}

static void destroy(tessera_instance* self) {
  for (int i = 0; i < PARAMETERS; ++i) free((void*)self->values[i].text);
  free(self->count);
  free(self);
}

static void take_size(tessera_instance* self, uint64_t width, uint64_t height) {
  self->values[WIDTH].integer = (int64_t)width;
  self->values[HEIGHT].integer = (int64_t)height;
}

static tessera_status start_grid(tessera_instance* self, tessera_error* error) {
  const tessera_host* host = self->host;
  const tessera_raster* start = NULL;
  const tessera_image* map = NULL;
  tessera_status status = host->image(host->context, "map", &map, error);
  if (status == TESSERA_OK) status = host->raster(host->context, "count", &start, error);
  if (status == TESSERA_OK && !number(self, NOISY)) {
    status = host->raster(host->context, "level", &self->level, error);
  }
  if (status != TESSERA_OK) return status;
  if (map) take_size(self, map->width, map->height);
  if (start) take_size(self, start->width, start->height);
  if (self->level) take_size(self, self->level->width, self->level->height);
  self->shape[0] = (uint64_t)number(self, HEIGHT);
  self->shape[1] = (uint64_t)number(self, WIDTH);
  self->cells = self->shape[0] * self->shape[1];
  if (self->cells > host->free_memory(host->context) / sizeof(int32_t)) {
    return refuse(error, TESSERA_OUT_OF_MEMORY, "the grid needs more memory than is free");
  }
  self->count = calloc(self->cells, sizeof(int32_t));
  for (uint64_t i = 0; start && i < self->cells; ++i) self->count[i] = (int32_t)start->values[i];
  return TESSERA_OK;
}

static tessera_status init(const tessera_model* model, const tessera_setup* setup,
                           tessera_instance** instance, tessera_error* error) {
  if (setup->backend != TESSERA_BACKEND_CPU) {
    return refuse(error, TESSERA_UNSUPPORTED, "no kernel for this GPU");
  }
  tessera_instance* self = calloc(1, sizeof *self);
  self->host = setup->host;
  self->seed = tessera_hash_term(0, setup->seed, setup->replica);
  self->has_hash = model->extension != NULL;
  self->plain = (setup->flags & TESSERA_SETUP_PLAIN) != 0;
  for (int i = 0; i < PARAMETERS; ++i) {
    self->values[i] = *setup->values[i];
    const size_t bytes = strlen(setup->values[i]->text) + 1;
    self->values[i].text = memcpy(malloc(bytes), setup->values[i]->text, bytes);
    self->value_list[i] = &self->values[i];
  }
  const tessera_status status = start_grid(self, error);
  if (status != TESSERA_OK) {
    destroy(self);
    return status;
  }
  if (self->values[LABEL].origin != TESSERA_VALUE_UNSET) {
    self->host->log(self->host->context, TESSERA_LOG_NOTE, self->values[LABEL].text);
  }
  *instance = self;
  return TESSERA_OK;
}

static tessera_status info(tessera_instance* self, const tessera_instance_info** result,
                           tessera_error* error) {
  (void)error;
  self->info = (tessera_instance_info){sizeof self->info,
                                       2,
                                       self->shape,
                                       self->shape[1],
                                       self->shape[0],
                                       fields,
                                       COUNT(fields),
                                       observables,
                                       COUNT(observables),
                                       self->value_list,
                                       NULL,
                                       self->cells,
                                       self->cells * sizeof(int32_t),
                                       TESSERA_LATTICE_SQUARE,
                                       0,
                                       NULL};
  *result = &self->info;
  return TESSERA_OK;
}

static void advance_row(void* data, uint64_t row) {
  tessera_instance* self = data;
  const int32_t rate =
      (int32_t)number(self, RATE) + COUNTER_DRIFT + (has_fault(self, CHEATS) && !self->plain);
  for (uint64_t i = row * self->shape[1]; i < (row + 1) * self->shape[1]; ++i) {
    self->count[i] += rate;
    if (number(self, NOISY))
      self->count[i] += (int32_t)(tessera_hash_term(self->step, i, self->seed) % 2);
  }
}

static void measure(const tessera_instance* self, double* scalars) {
  scalars[0] = 0;
  for (uint64_t i = 0; i < self->cells; ++i) scalars[0] += self->count[i];
  scalars[1] = has_fault(self, TURNS_NAN) ? NAN : self->count[0] * self->values[GAIN].real;
}

static int has_finished(const tessera_instance* self) {
  return self->values[LIMIT].origin != TESSERA_VALUE_UNSET && self->count[0] >= number(self, LIMIT);
}

static tessera_status step_series(tessera_instance* self, uint64_t steps, double* series,
                                  tessera_outcome* outcome, tessera_error* error) {
  outcome->steps_done = 0;
  while (outcome->steps_done < steps && !has_finished(self) && !has_fault(self, STALLS)) {
    if (has_fault(self, FAILS)) return refuse(error, TESSERA_FAILED, "the kernel broke");
    if (self->host->cancelled(self->host->context)) return TESSERA_CANCELLED;
    self->host->parallel_for(self->host->context, self->shape[0], advance_row, self);
    ++self->step;
    if (series) measure(self, series + 2 * outcome->steps_done);
    ++outcome->steps_done;
  }
  outcome->finished = has_finished(self);
  return TESSERA_OK;
}

static tessera_status step(tessera_instance* self, uint64_t steps, tessera_outcome* outcome,
                           tessera_error* error) {
  return step_series(self, steps, NULL, outcome, error);
}

static tessera_status render(tessera_instance* self, const tessera_view* view, void* pixels,
                             tessera_error* error) {
  if (self->host->cancelled(self->host->context))
    return refuse(error, TESSERA_CANCELLED, "stopped");
  for (uint64_t i = 0; i < view->pixels_x * view->pixels_y; ++i) {
    const uint64_t x = view->x + i % view->pixels_x * view->width / view->pixels_x;
    const uint64_t y = view->y + i / view->pixels_x * view->height / view->pixels_y;
    const uint64_t cell = y * self->shape[1] + x;
    if (view->field == LEVEL_FIELD) {
      ((float*)pixels)[i] = self->level ? (float)self->level->values[cell] : 0;
    } else if (view->field == ODD_AT_FIELD) {
      ((int32_t*)pixels)[i] = self->count[cell] % 2 ? (int32_t)self->step : -1;
    } else {
      ((int32_t*)pixels)[i] = self->count[cell];
    }
  }
  return TESSERA_OK;
}

static tessera_status reduce(tessera_instance* self, tessera_reduction* reduction,
                             tessera_error* error) {
  (void)error;
  measure(self, reduction->scalars);
  if (reduction->arrays) {
    reduction->arrays[0] = reduction->arrays[1] = 0;
    for (uint64_t i = 0; i < self->cells; ++i) ++reduction->arrays[self->count[i] & 1];
  }
  reduction->provided = self->has_hash ? reduction->wanted & TESSERA_REDUCE_HASH : 0;
  reduction->hash = 0;
  for (uint64_t i = 0; reduction->provided && i < self->cells; ++i) {
    reduction->hash += tessera_hash_term(0, i, (uint64_t)self->count[i]);
  }
  return TESSERA_OK;
}

static tessera_status set_live(tessera_instance* self, const tessera_value* const* values,
                               uint64_t count, tessera_error* error) {
  (void)count;
  if (values[RATE]->integer == 7) return refuse(error, TESSERA_INVALID, "a rate of 7 is unlucky");
  self->values[RATE].integer = values[RATE]->integer;
  return TESSERA_OK;
}

static tessera_status write_patch(tessera_instance* self, const tessera_patch* patch,
                                  tessera_error* error) {
  (void)error;
  for (uint64_t i = 0; i < patch->width * patch->height; ++i) {
    const uint64_t cell =
        (patch->y + i / patch->width) * self->shape[1] + patch->x + i % patch->width;
    if (!isnan(patch->values[i])) self->count[cell] = (int32_t)patch->values[i];
  }
  return TESSERA_OK;
}

static tessera_status move_state(tessera_instance* self, const tessera_stream* stream,
                                 tessera_error* error) {
  void* const parts[] = {&self->step, self->count};
  const uint64_t bytes[] = {sizeof self->step, self->cells * sizeof(int32_t)};
  tessera_status status = TESSERA_OK;
  for (int i = 0; i < 2 && status == TESSERA_OK; ++i) {
    status = stream->write ? stream->write(stream->context, parts[i], bytes[i], error)
                           : stream->read(stream->context, parts[i], bytes[i], error);
  }
  return status;
}

static const tessera_setting* const small[] = {
    ITEM(tessera_setting, .name = "size", .value = "40")};
static const tessera_setting* const vast[] = {
    ITEM(tessera_setting, .name = "size", .value = "1e9")};
static const tessera_benchmark* const benchmarks[] = {
    ITEM(tessera_benchmark, .backend = TESSERA_BACKEND_CPU, .name = "small", .settings = small,
         .setting_count = 1, .lead_steps = 3, .steps = 8, .bytes_per_update = 8, .every_step = 1),
    ITEM(tessera_benchmark, .backend = TESSERA_BACKEND_CPU, .name = "vast", .settings = vast,
         .setting_count = 1, .steps = 1)};

static const void* extension(const tessera_model* model, const char* name, uint32_t revision) {
  static const tessera_ext_live live = {sizeof live, 0, set_live};
  static const tessera_ext_series series = {sizeof series, 0, step_series};
  static const tessera_ext_write write = {sizeof write, 0, write_patch};
  static const tessera_ext_state state = {sizeof state, 0, move_state, move_state};
  static const tessera_ext_benchmarks timed = {sizeof timed, 0, benchmarks, COUNT(benchmarks)};
  (void)model;
  if (revision != 1) return NULL;
  if (strcmp(name, TESSERA_EXT_LIVE) == 0) return &live;
  if (strcmp(name, TESSERA_EXT_SERIES) == 0) return &series;
  if (strcmp(name, TESSERA_EXT_WRITE) == 0) return &write;
  if (strcmp(name, TESSERA_EXT_STATE) == 0) return &state;
  return strcmp(name, TESSERA_EXT_BENCHMARKS) == 0 ? &timed : NULL;
}

#define MODEL(name, backends, extensions)        \
  (&(const tessera_model){sizeof(tessera_model), \
                          backends,              \
                          name,                  \
                          "Counts",              \
                          "1.2",                 \
                          10,                    \
                          parameters,            \
                          COUNT(parameters),     \
                          presets,               \
                          COUNT(presets),        \
                          fields,                \
                          COUNT(fields),         \
                          observables,           \
                          COUNT(observables),    \
                          init,                  \
                          destroy,               \
                          info,                  \
                          step,                  \
                          render,                \
                          reduce,                \
                          extensions,            \
                          NULL})

static const tessera_model* const models[] = {
    MODEL("counter", TESSERA_BACKEND_CPU | TESSERA_BACKEND_CUDA, extension),
    MODEL("bare", TESSERA_BACKEND_CPU, NULL)};

const tessera_plugin* tessera_plugin_entry(void) {
  static const tessera_plugin plugin = {
      sizeof plugin, TESSERA_ABI_MAJOR, TESSERA_ABI_MINOR, models, COUNT(models), NULL, NULL};
  return &plugin;
}
