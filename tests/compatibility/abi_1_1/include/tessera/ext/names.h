/* Flags by which a model lets users see and type names in place of numbers. A host that does not
 * know them ignores them. */
#ifndef TESSERA_EXT_NAMES_H
#define TESSERA_EXT_NAMES_H

enum {
  /* For one text parameter of a model. Its clauses are joined by ';' or line ends, and one of the
   * form NAME = NUMBER defines a number from 0 to 1. Users may set any word of the
   * text as if it were a parameter: the host then rewrites that clause, or adds it. */
  TESSERA_PARAMETER_NAMES_NUMBERS = 4
};

enum {
  TESSERA_FIELD_NAMES_NODES = 128,     /* a value is a node's number or -1; tables give its id */
  TESSERA_FIELD_NAMES_CATEGORIES = 256 /* tables give the category's name, not its number */
};

#endif
