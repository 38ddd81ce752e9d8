#include "host/formats/text/file_hash.hpp"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <array>
#include <fstream>
#include <memory>
#include <vector>

#include "host/formats/text/byte_reader.hpp"

namespace tessera::host {
namespace {

using Digest = std::array<unsigned char, 32>;

std::string in_hex(const Digest& digest) {
  std::string hex;
  for (const unsigned char byte : digest) hex += fmt::format("{:02x}", byte);
  return hex;
}

}  // namespace

std::string file_sha256(const std::filesystem::path& path) {
  readable_file_size(path);
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context(EVP_MD_CTX_new(),
                                                                   EVP_MD_CTX_free);
  if (!context || EVP_DigestInit_ex(context.get(), EVP_sha256(), nullptr) != 1) {
    throw failure("OpenSSL offers no SHA-256");
  }
  std::ifstream file(path, std::ios::binary);
  std::vector<char> chunk(std::size_t{1} << 16);
  while (file.read(chunk.data(), std::ssize(chunk)).gcount() > 0) {
    EVP_DigestUpdate(context.get(), chunk.data(), static_cast<std::size_t>(file.gcount()));
  }
  if (!file.eof() || file.bad()) throw bad_file(path, "the file cannot be read to its end");
  Digest digest{};
  EVP_DigestFinal_ex(context.get(), digest.data(), nullptr);
  return in_hex(digest);
}

std::string text_sha256(std::string_view text) {
  Digest digest{};
  if (EVP_Digest(text.data(), text.size(), digest.data(), nullptr, EVP_sha256(), nullptr) != 1) {
    throw failure("OpenSSL offers no SHA-256");
  }
  return in_hex(digest);
}

}  // namespace tessera::host
