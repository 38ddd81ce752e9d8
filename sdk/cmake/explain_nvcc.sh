#!/bin/sh
# Runs the nvcc command that follows. A table that the GPU cannot read gets one error that says what
# to do, which no header can give: only nvcc sees the fault.
{
  messages=$("$@" 2>&1 >&3)
  status=$?
} 3>&1

[ -z "$messages" ] || printf '%s\n' "$messages" | awk -F '"' '
  /error: calling a __host__ function/ { name = $2; sub(/[(].*/, "", name); called[name] = 1 }
  /error: identifier ".*" is undefined in device code/ && !($2 in called) {
    if (!place) place = substr($0, 1, index($0, ": error:"))
    if (!seen[$2]++) tables = tables (tables ? ", " : "") $2
    next
  }
  place && /^$|^[0-9]+ errors? detected in the compilation/ { next }
  { print }
  END {
    if (place)
      print place " error: Tessera: the GPU cannot read " tables ". Move a table out of the struct," \
        " as `TESSERA_TABLE int cx[9] = {...};`"
  }' >&2
exit $status
