/* Files, as the host hands them over once decoded. Row 0 is the top. */
#ifndef TESSERA_ABI_INPUT_H
#define TESSERA_ABI_INPUT_H

#include "tessera/abi/base.h"

/* One number a cell, row by row. Values for a network's nodes come as one row. */
typedef struct tessera_raster {
  uint32_t struct_size;
  uint32_t reserved;
  uint64_t width;
  uint64_t height;
  const double* values; /* NaN where the file has no data */
  double cell_width;    /* in metres; 0 if the file does not say */
  double cell_height;
  /* Since 1.1. */
  uint64_t depth; /* planes, one after another; 1 unless it is a volume */
} tessera_raster;

typedef struct tessera_image {
  uint32_t struct_size;
  uint32_t reserved;
  uint64_t width;
  uint64_t height;
  const uint8_t* rgb; /* three bytes a pixel, row by row */
} tessera_image;

enum { TESSERA_GRAPH_DIRECTED = 1, TESSERA_GRAPH_WEIGHTED = 2 };

/* Compressed rows, without self-loops or duplicates: the arcs that leave node i go to
 * targets[offsets[i]] up to targets[offsets[i + 1] - 1], in rising order. An undirected edge is an
 * arc each way. Nodes are numbered in the sorted order of their ids, whatever the file's order. */
typedef struct tessera_graph {
  uint32_t struct_size;
  uint32_t flags;
  uint64_t node_count; /* below 2^32 */
  uint64_t edge_count; /* an undirected edge counts once */
  const uint64_t* offsets;
  const uint32_t* targets;
  const float* weights; /* one per arc; NULL unless weighted */
  const char* id_text;  /* node i's id in the file is the string at id_text + id_offsets[i] */
  const uint64_t* id_offsets;
} tessera_graph;

/* A CSV file with a header. */
typedef struct tessera_table {
  uint32_t struct_size;
  uint32_t reserved;
  uint64_t column_count;
  uint64_t row_count;
  const char* const* columns; /* trimmed and in lower case */
  const char* const* cells;   /* trimmed, row by row */
  const double* numbers;      /* each cell as a number, NaN where it is none */
  const uint64_t* lines;      /* each row's line in the file, for messages */
} tessera_table;

#endif
