find_package(ZLIB REQUIRED)

tessera_add_host_library(pictures
  SOURCES color_bar.cpp coloring.cpp curve_figure.cpp gnuplot.cpp heatmap_figure.cpp palette.cpp
    picture.cpp png_writer.cpp scale.cpp thinned_series.cpp video.cpp
  LIBRARIES tessera_text ZLIB::ZLIB)
