# The templates of `tessera new`, untouched, so that they are tested and can be timed.
function(tessera_add_template NAME TYPE template)
  cmake_path(GET template STEM LAST_ONLY source)
  configure_file(${PROJECT_SOURCE_DIR}/sdk/templates/${template} ${NAME}/${source} @ONLY)
  tessera_add_plugin(${NAME} ${CMAKE_CURRENT_BINARY_DIR}/${NAME}/${source})
endfunction()

tessera_add_template(heat Heat lattice/model.cpp.in)
tessera_add_template(heat-3d Heat3d volume/model.cpp.in)
tessera_add_template(fashion Fashion network/model.cpp.in)
tessera_add_template(grains Grains c/model.c.in)
