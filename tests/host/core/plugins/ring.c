/* A network that never changes. Its field is each node's degree: in a graph file, or on a ring. */
#include <stdlib.h>

#include "lists.h"

static const tessera_parameter* const parameters[] = {PARAMETER("graph", GRAPH, .help = "Edges")};
static const tessera_field* const fields[] = {
    FIELD("degree", I64, .help = "Neighbours"),
    FIELD("scratch", I64, .flags = TESSERA_FIELD_DISPLAY_ONLY)};

struct tessera_instance {
  const tessera_graph* graph;
  uint64_t nodes;
  tessera_instance_info info;
};

static tessera_status init(const tessera_model* model, const tessera_setup* setup,
                           tessera_instance** instance, tessera_error* error) {
  (void)model;
  const tessera_graph* graph = NULL;
  const tessera_status status = setup->host->graph(setup->host->context, "graph", 0, &graph, error);
  if (status != TESSERA_OK) return status;
  tessera_instance* self = *instance = malloc(sizeof *self);
  self->graph = graph;
  self->nodes = graph ? graph->node_count : 5;
  self->info = (tessera_instance_info){.struct_size = sizeof self->info,
                                       .rank = 1,
                                       .shape = &self->nodes,
                                       .picture_width = self->nodes,
                                       .picture_height = 1,
                                       .fields = fields,
                                       .field_count = COUNT(fields)};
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
  (void)self, (void)error;
  outcome->steps_done = steps;
  return TESSERA_OK;
}

static tessera_status render(tessera_instance* self, const tessera_view* view, void* pixels,
                             tessera_error* error) {
  (void)error;
  for (uint64_t i = 0; i < view->pixels_x; ++i) {
    const uint64_t node = view->x + i * view->width / view->pixels_x;
    const uint64_t* offsets = self->graph ? self->graph->offsets + node : NULL;
    ((int64_t*)pixels)[i] = offsets ? (int64_t)(offsets[1] - offsets[0]) : 2;
  }
  return TESSERA_OK;
}

static tessera_status reduce(tessera_instance* self, tessera_reduction* reduction,
                             tessera_error* error) {
  (void)self, (void)reduction, (void)error;
  return TESSERA_OK;
}

static const tessera_model* const models[] = {
    ITEM(tessera_model, .backends = TESSERA_BACKEND_CPU, .name = "ring", .default_steps = 3,
         .parameters = parameters, .parameter_count = 1, .fields = fields,
         .field_count = COUNT(fields), .init = init, .destroy = destroy, .info = info, .step = step,
         .render = render, .reduce = reduce)};

const tessera_plugin* tessera_plugin_entry(void) {
  static const tessera_plugin plugin = {
      sizeof plugin, TESSERA_ABI_MAJOR, TESSERA_ABI_MINOR, models, 1, NULL, NULL};
  /* Chatter must not spoil a probe's answer. */
  if (getenv("RING_CHATTERS") && puts("hello") >= 0) fflush(stdout);
  return &plugin;
}
