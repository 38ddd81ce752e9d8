/* A sound model with every extension that `tessera check` compares, until FAULT names a fault. */
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>

#include "tests/host/core/plugins/lists.h"

enum { SIDE = 8, CELLS = SIDE * SIDE };

static int fault(const char* name) {
  const char* chosen = getenv("FAULT");
  return chosen != NULL && strcmp(chosen, name) == 0;
}

struct tessera_instance {
  const tessera_host* host;
  uint64_t key, step, hash, effort;
  double rate;
  int banded;
  int64_t cells[CELLS];
};

static _Thread_local uint64_t latest_key;
static uint64_t instances_made;

static int64_t drawn(const tessera_instance* self, uint64_t step, uint64_t cell) {
  return (int64_t)(tessera_hash_term(step, cell, fault("shares") ? latest_key : self->key) >> 60);
}

static uint64_t hash_of(const int64_t* cells, uint64_t first, uint64_t count) {
  uint64_t hash = 0;
  for (uint64_t i = 0; i < count; ++i) hash += tessera_hash_term(0, first + i, (uint64_t)cells[i]);
  return hash;
}

static uint64_t key_of(const tessera_setup* setup) {
  if (fault("no_chance")) return 0;
  if (fault("adds_replica")) return setup->seed + setup->replica;
  uint64_t key = tessera_hash_term(0, fault("ignores_seed") ? 0 : setup->seed,
                                   fault("ignores_replica") ? 0 : setup->replica);
  if (fault("unrepeatable")) key += ++instances_made;
  if (fault("threads")) key += setup->host->threads;
  if (fault("plain")) key += setup->flags & TESSERA_SETUP_PLAIN;
  if (fault("instruction_set")) key += getenv("TESSERA_CPU_ISA") != NULL;
  if (fault("gpu")) key += setup->backend;
  return key;
}

static tessera_status init(const tessera_model* model, const tessera_setup* setup,
                           tessera_instance** instance, tessera_error* error) {
  (void)model;
  const uint64_t ballast = (uint64_t)setup->values[2]->integer;
  if (ballast > setup->host->free_memory(setup->host->context)) {
    if (fault("mute_refusal")) return TESSERA_OUT_OF_MEMORY;
    return refuse(error, TESSERA_OUT_OF_MEMORY, "the ballast does not fit");
  }
  if (setup->values[0]->real == 0 && fault("crashes_at_zero")) raise(SIGSEGV);
  if (setup->values[0]->real == 0 && fault("exits_at_zero")) exit(0);
  tessera_instance* self = *instance = calloc(1, sizeof *self);
  self->host = setup->host;
  self->key = latest_key = key_of(setup);
  self->rate = setup->values[0]->real;
  self->effort = (uint64_t)setup->values[1]->integer;
  self->banded = (setup->flags & TESSERA_SETUP_BANDED) != 0;
  return TESSERA_OK;
}

static void destroy(tessera_instance* self) { free(self); }

static tessera_field field = {sizeof field, TESSERA_ELEMENT_I64, .name = "count"};
static const tessera_field* const fields[] = {&field};
static const tessera_observable* const observables[] = {ITEM(tessera_observable, .name = "rate")};
static const uint64_t shape[] = {SIDE, SIDE};
static const tessera_instance_info* const same_info = ITEM(
    tessera_instance_info, .rank = 2, .shape = shape, .picture_width = SIDE, .picture_height = SIDE,
    .fields = fields, .field_count = 1, .observables = observables, .observable_count = 1);

static tessera_status info(tessera_instance* self, const tessera_instance_info** result,
                           tessera_error* error) {
  (void)self, (void)error;
  *result = same_info;
  return TESSERA_OK;
}

static tessera_status step(tessera_instance* self, uint64_t steps, tessera_outcome* outcome,
                           tessera_error* error) {
  (void)error;
  for (uint64_t waited = 0; steps > 0 && waited < self->effort; ++waited) {
    if (!fault("deaf") && self->host->cancelled(self->host->context)) return TESSERA_CANCELLED;
    thrd_sleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
  }
  for (; outcome->steps_done < steps; ++outcome->steps_done, ++self->step) {
    for (int cell = 0; cell < CELLS; ++cell) self->cells[cell] += drawn(self, self->step, cell);
  }
  if (steps == 1 && fault("single_steps")) ++self->cells[0];
  if (steps > 0 && self->rate == 1 && fault("nan_at_one")) self->rate = NAN;
  return TESSERA_OK;
}

static tessera_status render_band(tessera_instance* self, const tessera_band* band,
                                  const tessera_view* view, void* pixels, tessera_error* error) {
  (void)self, (void)error;
  for (uint64_t j = 0; j < view->pixels_y; ++j) {
    const uint64_t row = view->y + j * view->height / view->pixels_y - band->first_row;
    for (uint64_t i = 0; row < band->rows && i < view->pixels_x; ++i) {
      ((int64_t*)pixels)[j * view->pixels_x + i] =
          ((int64_t*)band->data)[row * SIDE + view->x + i * view->width / view->pixels_x];
    }
  }
  return TESSERA_OK;
}

static tessera_status render(tessera_instance* self, const tessera_view* view, void* pixels,
                             tessera_error* error) {
  const int zoomed = view->pixels_x != view->width;
  if (fault("render_draws")) ++self->key;
  if (zoomed && fault("render_overruns")) ((int64_t*)pixels)[view->pixels_x * view->pixels_y] = 0;
  const tessera_band all = {sizeof all, .rows = SIDE - (zoomed && fault("render_leaves_gaps")),
                            .data = self->cells};
  return render_band(self, &all, view, pixels, error);
}

static tessera_status reduce(tessera_instance* self, tessera_reduction* reduction,
                             tessera_error* error) {
  (void)error;
  if (fault("reduce_draws")) ++self->key;
  reduction->scalars[0] = self->rate;
  reduction->hash = self->banded ? self->hash : hash_of(self->cells, 0, CELLS);
  reduction->provided = TESSERA_REDUCE_HASH;
  return TESSERA_OK;
}

static tessera_status save(tessera_instance* self, const tessera_stream* stream,
                           tessera_error* error) {
  const tessera_status status = stream->write(stream->context, &self->step, 8, error);
  if (status != TESSERA_OK || self->banded) return status;
  return stream->write(stream->context, self->cells, sizeof self->cells, error);
}

static tessera_status load(tessera_instance* self, const tessera_stream* stream,
                           tessera_error* error) {
  uint64_t lost = 0;
  const tessera_status status =
      stream->read(stream->context, fault("forgets_step") ? &lost : &self->step, 8, error);
  if (status != TESSERA_OK || self->banded) return status;
  return stream->read(stream->context, self->cells, sizeof self->cells, error);
}

static tessera_status layout(tessera_instance* self, tessera_band_layout* result,
                             tessera_error* error) {
  (void)self, (void)error;
  result->row_bytes = result->working_bytes_per_row = SIDE * sizeof(int64_t);
  result->reach = 1;
  result->partial_bytes = sizeof(uint64_t);
  return TESSERA_OK;
}

static tessera_status allocate(tessera_instance* self, uint64_t bytes, void** buffer,
                               tessera_error* error) {
  (void)self, (void)error;
  *buffer = malloc(bytes);
  return TESSERA_OK;
}

static void release(tessera_instance* self, void* buffer) {
  (void)self;
  free(buffer);
}

static tessera_status start(tessera_instance* self, const tessera_band* band,
                            tessera_error* error) {
  (void)self, (void)error;
  memset(band->data, 0, band->rows * SIDE * sizeof(int64_t));
  return TESSERA_OK;
}

static tessera_status advance(tessera_instance* self, const tessera_band_trip* trip,
                              tessera_error* error) {
  (void)error;
  const uint64_t count = trip->band->rows * SIDE;
  const uint64_t first = trip->band->first_row * SIDE;
  int64_t* cells = memmove(trip->result, trip->band->data, count * sizeof(int64_t));
  for (uint64_t taken = 0; taken < trip->steps; ++taken) {
    for (uint64_t i = 0; i < count; ++i) {
      cells[i] += drawn(self, self->step + taken, fault("draws_by_band") ? i : first + i);
    }
    ((uint64_t*)trip->partials)[taken] = hash_of(cells, first, count);
  }
  return TESSERA_OK;
}

static tessera_status measure(tessera_instance* self, const tessera_band* band, void* partial,
                              tessera_error* error) {
  (void)self, (void)error;
  *(uint64_t*)partial = hash_of(band->data, band->first_row * SIDE, band->rows * SIDE);
  return TESSERA_OK;
}

static tessera_status merge(tessera_instance* self, void* into, const void* from, uint64_t count,
                            tessera_error* error) {
  (void)self, (void)error;
  for (uint64_t i = 0; i < count; ++i) ((uint64_t*)into)[i] += ((const uint64_t*)from)[i];
  return TESSERA_OK;
}

static tessera_status accept_sums(tessera_instance* self, const void* partials, uint64_t steps,
                                  double* series, tessera_outcome* outcome, tessera_error* error) {
  (void)error;
  for (uint64_t row = 0; series != NULL && row < steps; ++row) series[row] = self->rate;
  self->hash = ((const uint64_t*)partials)[steps > 0 ? steps - 1 : 0];
  self->step += outcome->steps_done = steps;
  return TESSERA_OK;
}

static tessera_status write_band(tessera_instance* self, const tessera_band* band,
                                 const tessera_patch* patch, tessera_error* error) {
  (void)self, (void)band, (void)patch;
  return refuse(error, TESSERA_UNSUPPORTED, "it cannot be painted");
}

/* The mock driver can only count its GPUs, which is too little for bands. */
static int pretends_gpu(void) { return getenv("MOCK_GPUS") != NULL; }

static const void* extension(const tessera_model* model, const char* name, uint32_t revision) {
  (void)model, (void)revision;
  static const tessera_ext_state state = {sizeof state, 0, save, load};
  static const tessera_ext_bands bands = {sizeof bands, 0,           layout,      allocate,
                                          release,      start,       advance,     measure,
                                          merge,        accept_sums, render_band, write_band};
  if (strcmp(name, TESSERA_EXT_STATE) == 0 && !fault("gpu")) return &state;
  return strcmp(name, TESSERA_EXT_BANDS) == 0 && !pretends_gpu() ? &bands : NULL;
}

static tessera_parameter rate = {sizeof rate, TESSERA_PARAMETER_REAL, .name = "rate", .maximum = 1,
                                 .default_value = DEFAULT(.real = 0.5)};
static tessera_parameter effort = {sizeof effort, TESSERA_PARAMETER_INTEGER, .name = "effort",
                                   .default_value = DEFAULT(.integer = 0)};
static const tessera_parameter* const parameters[] = {
    &rate, &effort,
    PARAMETER("ballast", INTEGER, .maximum = 1e9, .default_value = DEFAULT(.integer = 0))};

static tessera_model model = {sizeof model,
                              TESSERA_BACKEND_CPU,
                              "faulty",
                              "Counts draws",
                              "1",
                              10,
                              .parameters = parameters,
                              .parameter_count = COUNT(parameters),
                              .fields = fields,
                              .field_count = 1,
                              .observables = observables,
                              .observable_count = 1,
                              .init = init,
                              .destroy = destroy,
                              .info = info,
                              .step = step,
                              .render = render,
                              .reduce = reduce,
                              .extension = extension};

const tessera_plugin* tessera_plugin_entry(void) {
  static const tessera_model* const models[] = {&model};
  static const tessera_plugin plugin = {
      sizeof plugin, TESSERA_ABI_MAJOR, TESSERA_ABI_MINOR, models, 1, NULL, NULL};
  if (pretends_gpu()) model.backends |= TESSERA_BACKEND_CUDA;
  if (fault("palette")) field.palette = "infreno";
  if (fault("falsely_live")) rate.flags = TESSERA_PARAMETER_LIVE;
  if (fault("default_out_of_range")) rate.maximum = 0.25;
  if (fault("slow") || fault("deaf")) effort.maximum = 1e9;
  return &plugin;
}
