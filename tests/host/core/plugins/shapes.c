/* Shows all that ABI 1.1 can describe. On a line `on` follows rule 90; elsewhere it stays as it is.
 * Like the SDK, it takes an input's size unless another was asked for, and only 0 and 1 for `on`.
 */
#include <stdlib.h>
#include <string.h>

#include "lists.h"

enum { WIDTH, HEIGHT, LATTICE, SIDE = 16 };
enum { WALL, ON, PHASE, UX, UY, FIELDS };
enum { GIVEN = TESSERA_FIELD_INPUT | TESSERA_FIELD_WRITABLE };

static const char* const lattices[] = {"square", "hexagonal", "line"};
static const tessera_parameter* const parameters[] = {
    PARAMETER("width", INTEGER, .default_value = DEFAULT(.integer = SIDE), .minimum = 1,
              .maximum = 1e6),
    PARAMETER("height", INTEGER, .default_value = DEFAULT(.integer = SIDE), .minimum = 1,
              .maximum = 1e3),
    PARAMETER("lattice", CHOICE, .default_value = DEFAULT(.integer = 0), .choices = lattices,
              .choice_count = 3)};
static const tessera_category* const states[] = {
    ITEM(tessera_category, .name = "off", .color = 0x000080),
    ITEM(tessera_category, .name = "lit", .color = 0xff8000)};
static const tessera_field* const fields[] = {
    FIELD("wall", U8, .flags = GIVEN | TESSERA_FIELD_OVERLAY),
    FIELD("on", U8, .flags = GIVEN, .categories = states, .category_count = 2),
    FIELD("phase", F64, .flags = GIVEN, .palette = "cyclic", .maximum = 1),
    FIELD("ux", F64, .vector = "flow", .axis = 0), FIELD("uy", F64, .vector = "flow", .axis = 1)};
static const double edges[] = {-0.5, 0.5, 1.5};
static const tessera_observable* const observables[] = {
    ITEM(tessera_observable, .name = "states", .length = 2, .bin_edges = edges),
    ITEM(tessera_observable, .name = "lit"),
    ITEM(tessera_observable, .name = "time", .unit = "s", .flags = TESSERA_OBSERVABLE_TIME)};

struct tessera_instance {
  tessera_instance_info info;
  uint64_t shape[2];
  uint64_t cells;
  uint64_t step; /* the state begins here */
  double values[];
};

static double* field_of(tessera_instance* self, uint64_t field) {
  return self->values + field * self->cells;
}

static tessera_status init(const tessera_model* model, const tessera_setup* setup,
                           tessera_instance** instance, tessera_error* error) {
  (void)model;
  const tessera_lattice_kind lattice = setup->values[LATTICE]->integer;
  uint64_t width = setup->values[WIDTH]->integer;
  uint64_t height = lattice == TESSERA_LATTICE_LINE ? 1 : setup->values[HEIGHT]->integer;
  const tessera_raster* inputs[FIELDS] = {NULL};
  for (int field = WALL; field <= PHASE; ++field) {
    const tessera_status status =
        setup->host->raster(setup->host->context, fields[field]->name, &inputs[field], error);
    if (status != TESSERA_OK) return status;
    const tessera_raster* input = inputs[field];
    if (input == NULL) continue;
    if (width != SIDE && width != input->width)
      return refuse(error, TESSERA_INVALID, "another width");
    width = input->width;
    height = input->height;
    for (uint64_t cell = 0; field == ON && cell < width * height; ++cell) {
      if (input->values[cell] > 1) return refuse(error, TESSERA_INVALID, "neither 0 nor 1");
    }
  }
  tessera_instance* self = *instance =
      calloc(1, sizeof *self + FIELDS * width * height * sizeof(double));
  self->shape[0] = height;
  self->shape[1] = width;
  self->cells = width * height;
  self->info = (tessera_instance_info){.struct_size = sizeof self->info,
                                       .rank = 2,
                                       .shape = self->shape,
                                       .picture_width = width,
                                       .picture_height = height,
                                       .fields = fields,
                                       .field_count = FIELDS,
                                       .observables = observables,
                                       .observable_count = COUNT(observables),
                                       .lattice = lattice};
  field_of(self, ON)[height / 2 * width + width / 2] = 1;
  for (uint64_t cell = 0; cell < self->cells; ++cell) {
    field_of(self, PHASE)[cell] = (double)cell / 7;
    for (int field = WALL; field <= PHASE; ++field) {
      if (inputs[field] != NULL) field_of(self, field)[cell] = inputs[field]->values[cell];
    }
  }
  return TESSERA_OK;
}

static void destroy(tessera_instance* self) { free(self); }

static tessera_status info(tessera_instance* self, const tessera_instance_info** result,
                           tessera_error* error) {
  (void)error;
  *result = &self->info;
  return TESSERA_OK;
}

static tessera_status step(tessera_instance* self, uint64_t steps, tessera_outcome* outcome,
                           tessera_error* error) {
  (void)error;
  double* on = field_of(self, ON);
  for (uint64_t done = 0; done < steps && self->info.lattice == TESSERA_LATTICE_LINE; ++done) {
    double left = 0;
    for (uint64_t cell = 0; cell < self->cells; ++cell) {
      const double next = left != (cell + 1 < self->cells ? on[cell + 1] : 0);
      left = on[cell];
      on[cell] = next;
    }
  }
  self->step += outcome->steps_done = steps;
  return TESSERA_OK;
}

static tessera_status render(tessera_instance* self, const tessera_view* view, void* pixels,
                             tessera_error* error) {
  (void)error;
  for (uint64_t pixel = 0; pixel < view->pixels_x * view->pixels_y; ++pixel) {
    const uint64_t x = view->x + pixel % view->pixels_x * view->width / view->pixels_x;
    const uint64_t y = view->y + pixel / view->pixels_x * view->height / view->pixels_y;
    const double value = field_of(self, view->field)[y * self->shape[1] + x];
    if (view->field <= ON) {
      ((uint8_t*)pixels)[pixel] = (uint8_t)value;
    } else {
      ((double*)pixels)[pixel] = value;
    }
  }
  return TESSERA_OK;
}

static tessera_status reduce(tessera_instance* self, tessera_reduction* reduction,
                             tessera_error* error) {
  (void)error;
  double lit = 0;
  for (uint64_t cell = 0; cell < self->cells; ++cell) lit += field_of(self, ON)[cell];
  reduction->scalars[0] = lit;
  reduction->scalars[1] = (double)self->step / 4;
  if (reduction->arrays == NULL) return TESSERA_OK;
  reduction->arrays[0] = (double)self->cells - lit;
  reduction->arrays[1] = lit;
  return TESSERA_OK;
}

static tessera_status paint(tessera_instance* self, const tessera_patch* patch,
                            tessera_error* error) {
  (void)error;
  for (uint64_t index = 0; index < patch->width * patch->height; ++index) {
    const uint64_t cell =
        (patch->y + index / patch->width) * self->shape[1] + patch->x + index % patch->width;
    if (patch->values[index] >= 0) field_of(self, patch->field)[cell] = patch->values[index];
  }
  return TESSERA_OK;
}

static uint64_t state_bytes(const tessera_instance* self) {
  return sizeof self->step + FIELDS * self->cells * sizeof(double);
}

static tessera_status save(tessera_instance* self, const tessera_stream* stream,
                           tessera_error* error) {
  return stream->write(stream->context, &self->step, state_bytes(self), error);
}

static tessera_status load(tessera_instance* self, const tessera_stream* stream,
                           tessera_error* error) {
  return stream->read(stream->context, &self->step, state_bytes(self), error);
}

static const void* extension(const tessera_model* model, const char* name, uint32_t revision) {
  (void)model, (void)revision;
  static const tessera_ext_write writing = {sizeof writing, 0, paint};
  static const tessera_ext_state state = {sizeof state, 0, save, load};
  if (strcmp(name, TESSERA_EXT_WRITE) == 0) return &writing;
  return strcmp(name, TESSERA_EXT_STATE) == 0 ? &state : NULL;
}

static const tessera_model* const models[] = {
    ITEM(tessera_model, .backends = TESSERA_BACKEND_CPU, .name = "shapes", .default_steps = 4,
         .parameters = parameters, .parameter_count = COUNT(parameters), .fields = fields,
         .field_count = FIELDS, .observables = observables, .observable_count = COUNT(observables),
         .init = init, .destroy = destroy, .info = info, .step = step, .render = render,
         .reduce = reduce, .extension = extension)};

const tessera_plugin* tessera_plugin_entry(void) {
  static const tessera_plugin plugin = {
      sizeof plugin, TESSERA_ABI_MAJOR, TESSERA_ABI_MINOR, models, 1, NULL, NULL};
  return &plugin;
}
