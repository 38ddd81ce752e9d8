# Fails the build if a file below ROOT includes a header that its floor may not see.
cmake_minimum_required(VERSION 3.25)

# floor(FOLDER SEEN...): the folder's files may include their own headers, and those of SEEN.
function(floor folder)
  string(JOIN "|" seen ${folder} ${ARGN})
  file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/${folder}/*.?pp)
  foreach(file IN LISTS files)
    file(STRINGS ${ROOT}/${file} includes REGEX "^#include [\"<](\\.\\.|host|ui|sdk|plugins|tests)/")
    list(FILTER includes EXCLUDE REGEX "^#include \"(${seen})/")
    foreach(include IN LISTS includes)
      message(SEND_ERROR "${file} may not ${include}")
    endforeach()
  endforeach()
endfunction()

set(below)
foreach(folder base formats catalog engine results runs)
  floor(host/${folder} ${below})
  list(APPEND below host/${folder})
endforeach()

# The floors above are the library. Only programs print, and ask where they are.
floor(host/front host/base)
list(APPEND below host/front)
floor(host/tools ${below})
floor(host/worker ${below})
floor(host/cli ${below} host/tools host/worker)

# The window loads no plugin.
set(without_plugins host/base host/formats host/front host/catalog/model host/catalog/spec
  host/catalog/discovery)
floor(host/worker/protocol ${without_plugins})
floor(ui ${without_plugins} host/worker/protocol)
