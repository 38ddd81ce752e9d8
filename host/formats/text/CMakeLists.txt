find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(ZLIB REQUIRED)

tessera_add_host_library(text
  SOURCES byte_reader.cpp cell_splitter.cpp csv_writer.cpp file_hash.cpp table.cpp
    text_file.cpp words.cpp
  LIBRARIES tessera_base OpenSSL::Crypto ZLIB::ZLIB)
