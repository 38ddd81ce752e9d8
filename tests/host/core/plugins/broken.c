/* A library that cannot be loaded as a plugin, in the way that FAULT_* names. */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "tessera/plugin.h"

void missing_function(void);

__attribute__((constructor)) static void on_loading(void) {
#if defined(FAULT_crashes)
  signal(SIGSEGV, SIG_DFL);
  raise(SIGSEGV);
#elif defined(FAULT_exits)
  exit(0);
#elif defined(FAULT_hangs)
  for (;;) pause();
#elif defined(FAULT_unresolved)
  if (getenv("NEVER_SET")) missing_function();
#endif
}

#ifndef FAULT_no_entry
const tessera_plugin* tessera_plugin_entry(void) {
  static tessera_plugin plugin = {
      sizeof plugin, TESSERA_ABI_MAJOR, TESSERA_ABI_MINOR, NULL, 0, "two parameters share a name",
      NULL};
#ifdef FAULT_newer_abi
  plugin.abi_minor = TESSERA_ABI_MINOR + 1;
#endif
  return &plugin;
}
#endif
