/* What an instance shows: fields, observables, its shape and its backdrop. */
#ifndef TESSERA_ABI_OUTPUT_H
#define TESSERA_ABI_OUTPUT_H

#include "tessera/abi/parameter.h"

/* Category i stands for the value i. */
typedef struct tessera_category {
  uint32_t struct_size;
  uint32_t color; /* 0xRRGGBB */
  const char* name;
  uint32_t backdrop_opacity; /* 0 to 255; used only when there is a backdrop */
  uint32_t reserved;
} tessera_category;

enum {
  TESSERA_FIELD_INPUT = 1,        /* --input may give its starting values */
  TESSERA_FIELD_WRITABLE = 2,     /* may be written while running (ext/write.h) */
  TESSERA_FIELD_SHOWN = 4,        /* the picture shows this one, not the first */
  TESSERA_FIELD_DISPLAY_ONLY = 8, /* left out of stored results */
  TESSERA_FIELD_LABELS = 16,      /* values are names: 0 is none, negative ones stand out */
  TESSERA_FIELD_HAS_MISSING = 32, /* the value `missing` means "no value here" */
  /* Since 1.1. Drawn over whichever field is shown, wherever it is not 0: in its own categories or
   * palette, or in grey if it has neither. */
  TESSERA_FIELD_OVERLAY = 64
};

typedef struct tessera_field {
  uint32_t struct_size;
  tessera_element element;
  const char* name;
  const char* help;
  const char* unit;    /* may be NULL */
  const char* palette; /* such as "viridis"; NULL or unknown gives the host's default */
  double minimum;      /* the colour range; equal ends mean automatic */
  double maximum;
  double missing;
  const tessera_category* const* categories;
  uint64_t category_count;
  uint64_t flags;
  /* Since 1.1. */
  const char* vector; /* the name of the vector of which it is a component, or NULL */
  uint32_t axis;      /* of that component: 0 is x, to the right; 1 is y, downwards; 2 is z */
  uint32_t reserved;
} tessera_field;

enum {
  TESSERA_OBSERVABLE_INTEGER = 1,
  TESSERA_OBSERVABLE_TIME = 2 /* since 1.1: this scalar is the physical time; at most one is */
};

typedef struct tessera_observable {
  uint32_t struct_size;
  uint32_t flags;
  const char* name;
  const char* help;
  const char* unit;        /* may be NULL */
  uint64_t length;         /* 0 for a scalar */
  const double* bin_edges; /* length + 1 edges of a histogram, or NULL */
} tessera_observable;

/* Four bytes a pixel: red, green, blue, and how far translucent categories may cover the pixel.
 * A category of opacity 255 covers every pixel. The picture is stretched over the whole grid. */
typedef struct tessera_backdrop {
  uint32_t struct_size;
  uint32_t reserved;
  uint64_t width;
  uint64_t height;
  const uint8_t* pixels;
} tessera_backdrop;

/* Where the cells of a grid of rank 2 lie. Views and patches count columns and rows on all alike.
 */
typedef uint32_t tessera_lattice_kind;
enum {
  TESSERA_LATTICE_SQUARE = 0,
  TESSERA_LATTICE_HEXAGONAL = 1, /* odd rows lie half a cell to the right; rows sqrt(3)/2 apart */
  TESSERA_LATTICE_LINE = 2       /* the height is 1; the host draws space against time */
};

/* The instance's last word on what it holds. */
typedef struct tessera_instance_info {
  uint32_t struct_size;
  uint32_t rank;          /* 1 for a network, 2 for a lattice; since 1.1, 3 for a volume */
  const uint64_t* shape;  /* slowest axis first: {nodes}, {height, width}, {depth, height, width} */
  uint64_t picture_width; /* a lattice's own width and height; for a network, the rectangle */
  uint64_t picture_height; /* on which TESSERA_VIEW_PICTURE lays out its nodes */
  const tessera_field* const* fields;
  uint64_t field_count;
  const tessera_observable* const* observables;
  uint64_t observable_count;
  /* One per parameter, as the instance resolved them (a map gives the width), or NULL if it took
   * them as they came. Giving these values again makes the same instance. */
  const tessera_value* const* values;
  const tessera_backdrop* backdrop; /* may be NULL */
  uint64_t updates_per_step;        /* cells, sites or nodes, for rates */
  uint64_t memory_bytes;            /* held on its back end; 0 if unknown */
  /* Since 1.1. */
  tessera_lattice_kind lattice;
  uint32_t reserved;
  const char* kernels; /* which code takes the steps by now, if that can differ; or NULL */
} tessera_instance_info;

#endif
