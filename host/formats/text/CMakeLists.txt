find_package(ICU REQUIRED COMPONENTS uc i18n)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(ZLIB REQUIRED)

tessera_add_host_library(text
  SOURCES byte_reader.cpp cell_splitter.cpp csv_writer.cpp file_hash.cpp input_file.cpp table.cpp
    text_file.cpp unicode.cpp words.cpp
  LIBRARIES tessera_base ICU::i18n ICU::uc OpenSSL::Crypto ZLIB::ZLIB)
