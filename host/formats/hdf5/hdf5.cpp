#include "host/formats/hdf5/hdf5.hpp"

#include <fmt/format.h>
#include <hdf5.h>
#include <zlib.h>

#include <fstream>
#include <mutex>

#include "host/base/atomic_file.hpp"
#include "host/base/error.hpp"

namespace tessera::host::hdf5 {
namespace {

// Held around every use of the library, whose usual builds are for one thread.
[[nodiscard]] std::unique_lock<std::recursive_mutex> take_turn() {
  static std::recursive_mutex mutex;
  std::unique_lock turn(mutex);
  thread_local bool prepared = false;
  if (!std::exchange(prepared, true)) {
    // HDF5's own clean-up at exit crashes on a file whose closing has failed.
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  }
  return turn;
}

// The innermost error, or just the system's words if it quotes them.
std::string last_cause() {
  std::string cause = "unknown error";
  const auto take = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take, &cause);
  H5Eclear2(H5E_DEFAULT);  // or its texts leak when the thread ends
  constexpr std::string_view marker = "error message = '";
  const size_t found = cause.find(marker);
  if (found == std::string::npos) return cause;
  const size_t start = found + marker.size();
  return cause.substr(start, cause.find('\'', start) - start);
}

hid_t type_of(tessera_element element) {
  switch (element) {
    case TESSERA_ELEMENT_U8:
      return H5T_NATIVE_UINT8;
    case TESSERA_ELEMENT_I32:
      return H5T_NATIVE_INT32;
    case TESSERA_ELEMENT_I64:
      return H5T_NATIVE_INT64;
    case TESSERA_ELEMENT_F32:
      return H5T_NATIVE_FLOAT;
    default:
      return H5T_NATIVE_DOUBLE;
  }
}

std::vector<hsize_t> sizes_of(const Shape& shape) { return {shape.begin(), shape.end()}; }

Handle text_type() {
  Handle type(H5Tcopy(H5T_C_S1));
  H5Tset_size(type.id(), H5T_VARIABLE);
  H5Tset_cset(type.id(), H5T_CSET_UTF8);
  return type;
}

// Many clusters' file systems cannot lock, and no file is written under its final name.
Handle access_without_locks() {
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_file_locking(access.id(), false, true);
  return access;
}

int64_t value_count(const Handle& attribute) {
  return H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute.id())).id());
}

}  // namespace

Handle::~Handle() {
  if (id_ < 0) return;
  const auto turn = take_turn();
  if (H5Idec_ref(id_) < 0) H5Eclear2(H5E_DEFAULT);
}

int64_t Object::checked(int64_t result, const Context& context) {
  if (result >= 0) return result;
  if (context.writing) {
    throw failure(fmt::format("cannot write {}: {}", context.file_name, last_cause()));
  }
  throw bad_input(fmt::format("{}: cannot be read as HDF5: {}", context.file_name, last_cause()));
}

Handle Object::space_of(const Shape& shape) const {
  if (shape.empty()) return Handle(check(H5Screate(H5S_SCALAR)));
  return Handle(
      check(H5Screate_simple(static_cast<int>(shape.size()), sizes_of(shape).data(), nullptr)));
}

void Object::write_attribute(const std::string& name, int64_t type, const Shape& shape,
                             const void* data) {
  if (check(H5Aexists(handle_.id(), name.c_str())) > 0)
    check(H5Adelete(handle_.id(), name.c_str()));
  const Handle space = space_of(shape);
  const Handle attribute(
      check(H5Acreate2(handle_.id(), name.c_str(), type, space.id(), H5P_DEFAULT, H5P_DEFAULT)));
  check(H5Awrite(attribute.id(), type, data));
}

void Object::set_attribute(const std::string& name, const std::string& text) {
  const auto turn = take_turn();
  const char* letters = text.c_str();
  write_attribute(name, text_type().id(), {}, static_cast<const void*>(&letters));
}

void Object::set_attribute(const std::string& name, uint64_t number) {
  const auto turn = take_turn();
  write_attribute(name, H5T_NATIVE_UINT64, {}, &number);
}

void Object::set_attribute(const std::string& name, const std::vector<double>& numbers) {
  const auto turn = take_turn();
  write_attribute(name, H5T_NATIVE_DOUBLE, {numbers.size()}, numbers.data());
}

std::optional<Handle> Object::open_attribute(const std::string& name) const {
  if (check(H5Aexists(handle_.id(), name.c_str())) == 0) return std::nullopt;
  return Handle(check(H5Aopen(handle_.id(), name.c_str(), H5P_DEFAULT)));
}

std::optional<std::string> Object::text_attribute(const std::string& name) const {
  const auto turn = take_turn();
  const auto attribute = open_attribute(name);
  if (!attribute || value_count(*attribute) != 1) return std::nullopt;
  const Handle type = text_type();
  char* letters = nullptr;
  check(H5Aread(attribute->id(), type.id(), static_cast<void*>(&letters)));
  std::string text = letters != nullptr ? letters : "";
  H5free_memory(letters);
  return text;
}

std::optional<uint64_t> Object::integer_attribute(const std::string& name) const {
  const auto turn = take_turn();
  const auto attribute = open_attribute(name);
  if (!attribute || value_count(*attribute) != 1) return std::nullopt;
  uint64_t number = 0;
  check(H5Aread(attribute->id(), H5T_NATIVE_UINT64, &number));
  return number;
}

std::vector<double> Object::real_attribute(const std::string& name) const {
  const auto turn = take_turn();
  const auto attribute = open_attribute(name);
  if (!attribute) return {};
  std::vector<double> numbers(check(value_count(*attribute)));
  if (!numbers.empty()) check(H5Aread(attribute->id(), H5T_NATIVE_DOUBLE, numbers.data()));
  return numbers;
}

Shape Dataset::shape() const {
  const auto turn = take_turn();
  const Handle space(check(H5Dget_space(handle_.id())));
  std::vector<hsize_t> sizes(check(H5Sget_simple_extent_ndims(space.id())));
  check(H5Sget_simple_extent_dims(space.id(), sizes.data(), nullptr));
  return {sizes.begin(), sizes.end()};
}

void Dataset::resize(uint64_t length) {
  const auto turn = take_turn();
  Shape sizes = shape();
  sizes.at(0) = length;
  check(H5Dset_extent(handle_.id(), sizes_of(sizes).data()));
}

Handle Dataset::selection(const Shape& start, const Shape& count) const {
  Handle space(check(H5Dget_space(handle_.id())));
  const auto rank = static_cast<size_t>(check(H5Sget_simple_extent_ndims(space.id())));
  if (start.size() != rank || count.size() != rank) {
    throw bad_input(context_.file_name + ": a dataset has an unexpected number of axes");
  }
  check(H5Sselect_hyperslab(space.id(), H5S_SELECT_SET, sizes_of(start).data(), nullptr,
                            sizes_of(count).data(), nullptr));
  return space;
}

void Dataset::write(const Shape& start, const Shape& count, tessera_element element,
                    const void* data) {
  const auto turn = take_turn();
  const Handle in_memory = space_of(count);
  const Handle in_file = selection(start, count);
  check(H5Dwrite(handle_.id(), type_of(element), in_memory.id(), in_file.id(), H5P_DEFAULT, data));
}

void Dataset::write_chunk(const Shape& start, std::span<const std::byte> stored) {
  const auto turn = take_turn();
  check(H5Dwrite_chunk(handle_.id(), H5P_DEFAULT, 0, sizes_of(start).data(), stored.size(),
                       stored.data()));
}

void Dataset::read(const Shape& start, const Shape& count, tessera_element element,
                   void* data) const {
  const auto turn = take_turn();
  const Handle in_memory = space_of(count);
  const Handle in_file = selection(start, count);
  check(H5Dread(handle_.id(), type_of(element), in_memory.id(), in_file.id(), H5P_DEFAULT, data));
}

void Dataset::append(uint64_t length, tessera_element element, const void* data) {
  if (length == 0) return;
  Shape count = shape();
  Shape start(count.size());
  start.at(0) = std::exchange(count.at(0), length);
  resize(start[0] + length);
  write(start, count, element, data);
}

File File::create(const std::filesystem::path& path, const std::filesystem::path& shown_as,
                  Metadata metadata) {
  const auto turn = take_turn();
  const Context context{shown_path(shown_as), true};
  const Handle access = access_without_locks();
  if (metadata == Metadata::checksummed) {
    checked(H5Pset_libver_bounds(access.id(), H5F_LIBVER_V110, H5F_LIBVER_V110), context);
  }
  const Handle root(checked(H5Pcreate(H5P_FILE_CREATE), context));
  checked(H5Pset_obj_track_times(root.id(), false), context);  // equal contents give equal bytes
  return {Handle(checked(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, root.id(), access.id()), context)),
          context};
}

File File::open(const std::filesystem::path& path) {
  const auto turn = take_turn();
  const Context context{path, false};
  const Handle access = access_without_locks();
  return {Handle(checked(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access.id()), context)), context};
}

Dataset File::create_dataset(const std::string& name, tessera_element element, const Shape& shape,
                             const Storage& storage) {
  const auto turn = take_turn();
  const int rank = static_cast<int>(shape.size());
  std::vector<hsize_t> largest = sizes_of(shape);
  largest.at(0) = H5S_UNLIMITED;
  const Handle space(check(H5Screate_simple(rank, sizes_of(shape).data(), largest.data())));
  const Handle links(check(H5Pcreate(H5P_LINK_CREATE)));
  check(H5Pset_create_intermediate_group(links.id(), 1));
  check(H5Pset_char_encoding(links.id(), H5T_CSET_UTF8));
  const Handle layout(check(H5Pcreate(H5P_DATASET_CREATE)));
  check(H5Pset_chunk(layout.id(), rank, sizes_of(storage.chunk).data()));
  check(H5Pset_obj_track_times(layout.id(), false));
  if (storage.compressed) check(H5Pset_deflate(layout.id(), Z_BEST_SPEED));
  if (storage.checksummed) check(H5Pset_fletcher32(layout.id()));
  return {Handle(check(H5Dcreate2(handle_.id(), name.c_str(), type_of(element), space.id(),
                                  links.id(), layout.id(), H5P_DEFAULT))),
          context_};
}

bool File::has(const std::string& name) const {
  const auto turn = take_turn();
  return H5Lexists(handle_.id(), name.c_str(), H5P_DEFAULT) > 0;
}

Dataset File::dataset(const std::string& name) const {
  const auto turn = take_turn();
  return {Handle(check(H5Dopen2(handle_.id(), name.c_str(), H5P_DEFAULT))), context_};
}

std::vector<std::string> File::dataset_names() const {
  const auto turn = take_turn();
  std::vector<std::string> names;
  const auto take = [](hid_t group, const char* name, const H5L_info_t* /*link*/,
                       void* list) -> herr_t {
    if (Handle(H5Dopen2(group, name, H5P_DEFAULT)).id() >= 0) {
      static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    }
    return 0;
  };
  check(H5Literate(handle_.id(), H5_INDEX_NAME, H5_ITER_INC, nullptr, take, &names));
  return names;
}

void File::close() {
  const auto turn = take_turn();
  check(H5Fclose(handle_.release()));
}

void Dataset::close() {
  const auto turn = take_turn();
  check(H5Dclose(handle_.release()));
}

std::vector<std::byte> compressed_chunk(std::span<const std::byte> values) {
  uLongf size = compressBound(values.size());
  std::vector<std::byte> stored(size);
  if (compress2(reinterpret_cast<Bytef*>(stored.data()), &size,
                reinterpret_cast<const Bytef*>(values.data()), values.size(),
                Z_BEST_SPEED) != Z_OK) {
    throw std::bad_alloc();
  }
  stored.resize(size);
  return stored;
}

bool is_hdf5(const std::filesystem::path& path) {
  constexpr std::string_view signature = "\x89HDF\r\n\x1a\n";
  std::error_code ignored;
  if (!is_regular_file(path, ignored)) return false;
  std::string head(signature.size(), '\0');
  std::ifstream(path, std::ios::binary).read(head.data(), static_cast<int>(head.size()));
  return head == signature;
}

}  // namespace tessera::host::hdf5
