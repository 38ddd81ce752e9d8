#include "host/runs/sweep/field_sample.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "host/base/memory.hpp"
#include "host/base/names.hpp"
#include "host/formats/text/words.hpp"

namespace tessera::host {
namespace {

size_t queried_field(const std::vector<Field>& fields, const std::string& name) {
  if (const auto index = index_of(fields, name)) return *index;
  throw bad_input(fmt::format("--mean-field: there is no field {}; {}", excerpt(name),
                              suggest(name, names_of(fields))));
}

std::vector<double> queried_values(const Field& field, const FieldQuery& query) {
  std::vector<double> values;
  for (const std::string& name : query.among) {
    const auto category = index_of(field.categories, name);
    const auto value = category ? static_cast<double>(*category) : parse_number(name);
    if (!value) {
      throw bad_input(fmt::format("--mean-field: {} has no category {}; {}", field.name,
                                  excerpt(name), suggest(name, names_of(field.categories))));
    }
    values.push_back(*value);
  }
  return values;
}

std::vector<uint8_t> matches(tessera_element element, const void* values, size_t count,
                             const std::vector<double>& wanted) {
  const auto is_wanted = [&](double value) {
    return std::find(wanted.begin(), wanted.end(), value) != wanted.end();
  };
  std::vector<uint8_t> found(count);
  if (element != TESSERA_ELEMENT_U8) {
    for (size_t cell = 0; cell < count; ++cell) {
      found[cell] = is_wanted(element_at(element, values, cell));
    }
    return found;
  }
  std::array<uint8_t, 256> table{};
  for (size_t value = 0; value < table.size(); ++value) table[value] = is_wanted(value);
  const auto* bytes = static_cast<const uint8_t*>(values);
  std::transform(bytes, bytes + count, found.begin(), [&](uint8_t value) { return table[value]; });
  return found;
}

Bytes deflated(const void* data, size_t bytes) {
  uLongf size = compressBound(bytes);
  Bytes packed(size);
  if (compress2(reinterpret_cast<Bytef*>(packed.data()), &size, static_cast<const Bytef*>(data),
                bytes, Z_BEST_SPEED) != Z_OK) {
    throw std::bad_alloc();
  }
  packed.resize(size);
  return packed;
}

Bytes inflated(const Bytes& packed, size_t bytes) {
  Bytes data(bytes);
  uLongf size = bytes;
  const int status = uncompress(reinterpret_cast<Bytef*>(data.data()), &size,
                                reinterpret_cast<const Bytef*>(packed.data()), packed.size());
  if (status != Z_OK || size != bytes) throw failure("a stored field cannot be unpacked");
  return data;
}

}  // namespace

FieldQuery FieldQuery::parse(std::string_view text, const ModelDescriptor& model) {
  const size_t equals = text.find('=');
  FieldQuery query{std::string(trim(text.substr(0, equals)))};
  if (equals != std::string_view::npos) query.among = split_list(text.substr(equals + 1));
  (void)queried_field(model.fields, query.field);  // categories can depend on the parameters
  return query;
}

void FieldQuery::check(const InstanceInfo& info) const {
  (void)queried_values(info.fields[queried_field(info.fields, field)], *this);
}

std::string FieldQuery::name() const {
  std::string text = among.empty() ? field : field + "_" + join(among, "_");
  std::replace(text.begin(), text.end(), '/', '_');
  return text;
}

FieldSample sample_field(Simulation& simulation, const FieldQuery& query) {
  const size_t index = queried_field(simulation.info().fields, query.field);
  const Field& field = simulation.info().fields[index];
  const std::vector<double> wanted = queried_values(field, query);
  FieldSample sample;
  if (wanted.empty()) sample.element = field.element;
  if (wanted.empty()) sample.missing = field.stored_missing().value_or(NAN);
  for_each_strip(simulation, index, [&](const View& strip, const void* values) {
    const uint64_t cells = strip.pixel_count();
    sample.strip_cells.push_back(cells);
    sample.strips.push_back(
        wanted.empty() ? deflated(values, cells * element_bytes(field.element))
                       : deflated(matches(field.element, values, cells, wanted).data(), cells));
  });
  return sample;
}

void FieldMean::add(const FieldSample& sample, double weight) {
  const uint64_t cells =
      std::accumulate(sample.strip_cells.begin(), sample.strip_cells.end(), uint64_t{0});
  if (sums_.empty()) {
    require_memory(cells * 2 * sizeof(double), "the mean of a field");
    sums_.resize(cells);
    weights_.resize(cells);
  }
  if (cells != sums_.size()) throw failure("--mean-field: the replicas differ in size");
  const bool is_bytes = sample.element == TESSERA_ELEMENT_U8;
  uint64_t cell = 0;
  for (size_t strip = 0; strip < sample.strips.size(); ++strip) {
    const uint64_t count = sample.strip_cells[strip];
    const Bytes values = inflated(sample.strips[strip], count * element_bytes(sample.element));
    for (uint64_t index = 0; index < count; ++index, ++cell) {
      const double value = is_bytes ? std::to_integer<int>(values[index])
                                    : element_at(sample.element, values.data(), index);
      if (value == sample.missing || std::isnan(value)) continue;
      sums_[cell] += weight * value;
      weights_[cell] += weight;
    }
  }
}

std::vector<double> FieldMean::means() && {
  for (size_t cell = 0; cell < sums_.size(); ++cell) {
    sums_[cell] = weights_[cell] == 0 ? NAN : sums_[cell] / weights_[cell];
  }
  return std::move(sums_);
}

}  // namespace tessera::host
