/* The whole Tessera plugin ABI, in C99. Start reading at abi/model.h. */
#ifndef TESSERA_PLUGIN_H
#define TESSERA_PLUGIN_H

#include "tessera/abi/entry.h"
#include "tessera/abi/hash.h"
#include "tessera/ext/bands.h"
#include "tessera/ext/batch.h"
#include "tessera/ext/benchmarks.h"
#include "tessera/ext/clock.h"
#include "tessera/ext/device.h"
#include "tessera/ext/language.h"
#include "tessera/ext/live.h"
#include "tessera/ext/map.h"
#include "tessera/ext/names.h"
#include "tessera/ext/resident.h"
#include "tessera/ext/scene.h"
#include "tessera/ext/series.h"
#include "tessera/ext/state.h"
#include "tessera/ext/usage.h"
#include "tessera/ext/write.h"

#endif
