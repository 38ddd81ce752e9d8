/* Parameters, their values and presets. */
#ifndef TESSERA_ABI_PARAMETER_H
#define TESSERA_ABI_PARAMETER_H

#include "tessera/abi/base.h"

typedef uint32_t tessera_parameter_type;
enum {
  TESSERA_PARAMETER_BOOL = 1,    /* `integer` is 0 or 1 */
  TESSERA_PARAMETER_INTEGER = 2, /* `integer` */
  TESSERA_PARAMETER_REAL = 3,    /* `real`, always finite */
  TESSERA_PARAMETER_CHOICE = 4,  /* `integer` is the index in `choices` */
  TESSERA_PARAMETER_COLOR = 5,   /* `integer` is 0xRRGGBB */
  TESSERA_PARAMETER_TEXT = 6,    /* `text` */
  /* Files: `text` is the path, for messages alone. The host's table gives the contents. */
  TESSERA_PARAMETER_IMAGE = 7,
  TESSERA_PARAMETER_GRAPH = 8,
  TESSERA_PARAMETER_TABLE = 9
};

enum {
  TESSERA_PARAMETER_LIVE = 1,       /* may change while running (ext/live.h) */
  TESSERA_PARAMETER_LOGARITHMIC = 2 /* best shown on a log slider */
};

enum {
  TESSERA_VALUE_UNSET = 0,   /* an optional parameter that nobody gave */
  TESSERA_VALUE_DEFAULT = 1, /* the descriptor's default, which the instance may overrule */
  TESSERA_VALUE_GIVEN = 2    /* from a preset, a file or a flag */
};

typedef struct tessera_value {
  uint32_t struct_size;
  uint32_t origin;
  int64_t integer;
  double real;
  const char* text;
} tessera_value;

typedef struct tessera_parameter {
  uint32_t struct_size;
  tessera_parameter_type type;
  const char* name;
  const char* help;
  const char* unit;                   /* may be NULL */
  const char* group;                  /* a heading in the panel; may be NULL */
  const tessera_value* default_value; /* NULL makes the parameter optional */
  double minimum;                     /* numbers: the host refuses what lies outside */
  double maximum;
  const char* const* choices;
  uint64_t choice_count;
  uint64_t flags;
} tessera_parameter;

/* A parameter's name, and its value as it is typed after --set. */
typedef struct tessera_setting {
  uint32_t struct_size;
  uint32_t reserved;
  const char* name;
  const char* value;
} tessera_setting;

typedef struct tessera_preset {
  uint32_t struct_size;
  uint32_t reserved;
  const char* name;
  const char* help;
  const tessera_setting* const* settings;
  uint64_t setting_count;
} tessera_preset;

#endif
