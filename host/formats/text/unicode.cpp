#include "host/formats/text/unicode.hpp"

#include <fmt/format.h>
#include <unicode/normalizer2.h>
#include <unicode/ucnv.h>
#include <unicode/ucnv_cb.h>
#include <unicode/ucsdet.h>
#include <unicode/unistr.h>

#include <algorithm>

#include "host/base/error.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

void require_icu(UErrorCode status) {
  if (U_FAILURE(status) != 0) throw failure(fmt::format("ICU failed: {}", u_errorName(status)));
}

icu::UnicodeString icu_text(std::string_view text) {
  return icu::UnicodeString::fromUTF8({text.data(), static_cast<int32_t>(text.size())});
}

std::string utf8_of(const icu::UnicodeString& text) {
  std::string bytes;
  return text.toUTF8String(bytes);
}

// A stray byte does not change what the rest of a file is.
bool is_mostly_utf8(std::string_view bytes) {
  const icu::UnicodeString text = icu_text(bytes);
  const std::u16string_view units(text.getBuffer(), text.length());
  const auto damaged = std::ranges::count(units, u'\uFFFD');
  return 2 * damaged <= std::ranges::count_if(units, [](char16_t unit) { return unit >= 0x80; });
}

void replace_damage(const void* met_damage, UConverterToUnicodeArgs* arguments, const char*,
                    int32_t, UConverterCallbackReason reason, UErrorCode* status) {
  if (reason > UCNV_IRREGULAR) return;
  *static_cast<bool*>(const_cast<void*>(met_damage)) = true;
  *status = U_ZERO_ERROR;
  ucnv_cbToUWriteUChars(arguments, u"\uFFFD", 1, 0, status);
}

}  // namespace

bool is_ascii(std::string_view bytes) {
  char seen = 0;
  for (const char byte : bytes) seen |= byte;
  return (seen & 0x80) == 0;
}

bool is_utf8(std::string_view bytes) {
  return is_ascii(bytes) || utf8_of(icu_text(bytes)) == bytes;
}

std::string encoding_of(std::string_view bytes) {
  constexpr int32_t least_confidence = 30;  // of 100: a mark, or two Latin letters in UTF-16
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  ucsdet_setText(detector.getAlias(), bytes.data(), static_cast<int32_t>(bytes.size()), &status);
  int32_t count = 0;
  const UCharsetMatch** matches = ucsdet_detectAll(detector.getAlias(), &count, &status);
  for (int32_t index = 0; index < count; ++index) {
    std::string name = ucsdet_getName(matches[index], &status);
    if (name.starts_with("UTF") &&
        ucsdet_getConfidence(matches[index], &status) >= least_confidence)
      return name;
  }
  return std::string(is_mostly_utf8(bytes) ? "UTF-8" : western_encoding);
}

Decoder::Decoder(const std::string& encoding)
    : encoding_(encoding), converter_(nullptr, ucnv_close) {
  UErrorCode status = U_ZERO_ERROR;
  converter_.reset(ucnv_open(encoding.c_str(), &status));
  ucnv_setToUCallBack(converter_.get(), replace_damage, &met_damage_, nullptr, nullptr, &status);
  if (U_SUCCESS(status) != 0) return;
  throw bad_input(
      fmt::format("there is no encoding {}; some names are UTF-8, UTF-16, windows-1251, macintosh "
                  "and Shift_JIS",
                  excerpt(encoding)));
}

bool Decoder::reads_utf8() const { return ucnv_getType(converter_.get()) == UCNV_UTF8; }

void Decoder::append_to(std::string& text, std::string_view bytes, bool are_last) {
  std::u16string units(2 * bytes.size() + 16, u'\0');
  char16_t* end = units.data();
  const char* begin = bytes.data();
  UErrorCode status = U_ZERO_ERROR;
  ucnv_toUnicode(converter_.get(), &end, end + units.size(), &begin, begin + bytes.size(), nullptr,
                 static_cast<UBool>(are_last), &status);
  require_icu(status);
  icu::UnicodeString(0, units.data(), static_cast<int32_t>(end - units.data())).toUTF8String(text);
}

std::string composed(std::string_view text) {
  if (is_ascii(text)) return std::string(text);
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* const form = icu::Normalizer2::getNFCInstance(status);
  require_icu(status);
  return utf8_of(form->normalize(icu_text(text), status));
}

std::string case_folded(std::string_view text) {
  return is_ascii(text) ? lower_case(text) : utf8_of(icu_text(text).foldCase());
}

}  // namespace tessera::host
