/* The workloads that `tessera bench` times. */
#ifndef TESSERA_EXT_BENCHMARKS_H
#define TESSERA_EXT_BENCHMARKS_H

#include "tessera/abi/parameter.h"

#define TESSERA_EXT_BENCHMARKS "tessera.benchmarks"
#define TESSERA_EXT_BENCHMARKS_REVISION 1

/* Each timing makes a new instance, takes `lead_steps` untimed, and then times `steps`. */
typedef struct tessera_benchmark {
  uint32_t struct_size;
  tessera_backend backend;
  const char* name;
  const tessera_setting* const* settings;
  uint64_t setting_count;
  uint64_t lead_steps;
  uint64_t steps;
  double bytes_per_update; /* that one step must read and write; 0 if no such limit applies */
  uint32_t every_step;     /* non-zero: observables are taken at every step */
  uint32_t reserved;
  uint64_t memory_limit; /* non-zero: run as under --memory-limit, against the rate in memory */
  uint64_t runs;         /* non-zero: time a sweep over this many replicas, from start to end */
  const char* baseline;  /* the workload against whose rate to compare instead; may be NULL */

  /* Since 1.1. With either, `tessera run` takes all the steps, and is compared with a plain one. */
  uint32_t writes_results; /* non-zero: time the whole command, with --out */
  uint32_t ranks;          /* non-zero: time the steps of this many ranks on this machine */
} tessera_benchmark;

typedef struct tessera_ext_benchmarks {
  uint32_t struct_size;
  uint32_t reserved;
  const tessera_benchmark* const* benchmarks;
  uint64_t benchmark_count;
} tessera_ext_benchmarks;

#endif
