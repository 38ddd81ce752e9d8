// A cell's members, found from its type, and how they lie in planes of 32-bit words.
#pragma once

#include <bit>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>

#include "tessera/lattice/rule/planes.hpp"
#include "tessera/math.hpp"

namespace tessera::lattice {

template <class Member>
concept FourByteMember = sizeof(Member) == 4 &&
                         (std::is_arithmetic_v<Member> || std::is_enum_v<Member>);

enum class MemberKind : std::uint8_t { whole, single, twice };

/// Initialises one member, and notes what it is.
struct MemberProbe {
  MemberKind* kind;

  template <class Member>
  requires(FourByteMember<Member> || std::is_same_v<Member, double>)
      // NOLINTNEXTLINE(google-explicit-constructor)
      constexpr
      operator Member() const {
    if constexpr (std::is_floating_point_v<Member>)
      *kind = sizeof(Member) == 4 ? MemberKind::single : MemberKind::twice;
    return {};
  }
};

struct AnyMember {
  template <class Member>
  operator Member() const;  // NOLINT(google-explicit-constructor)
};

template <class Cell, class... More, std::size_t... kIndex>
constexpr bool takes_members(std::index_sequence<kIndex...> /*members*/) {
  return requires { Cell{(void(kIndex), MemberProbe{})..., More{}...}; };
}

/// 0 unless all are of four bytes or doubles. Those of arrays and nested structs count one by one.
template <class Cell, int kTried = sizeof(Cell) / 4>
constexpr int count_members() {
  constexpr auto kMembers = std::make_index_sequence<kTried>();
  if constexpr (!takes_members<Cell>(kMembers)) {
    if constexpr (8 * kTried > sizeof(Cell)) return count_members<Cell, kTried - 1>();
    return 0;
  } else {
    return takes_members<Cell, AnyMember>(kMembers) ? 0 : kTried;
  }
}

struct MemberPlace {
  MemberKind kind = MemberKind::whole;
  int offset = 0;
  int plane = 0;  ///< a double takes two, the low half first; padding takes none
};

template <int kCount>
struct MemberPlaces {
  MemberPlace member[kCount] = {};
  int planes = 0;
  int bytes = 0;
  bool has_reals = false;
  bool has_doubles = false;
};

template <class Cell, std::size_t... kIndex>
constexpr auto place_members(std::index_sequence<kIndex...> /*members*/) {
  MemberPlaces<sizeof...(kIndex)> places;
  [[maybe_unused]] const Cell cell{MemberProbe{&places.member[kIndex].kind}...};
  for (MemberPlace& member : places.member) {
    const int size = member.kind == MemberKind::twice ? 8 : 4;
    member.offset = round_up(places.bytes, size);
    member.plane = places.planes;
    places.bytes = member.offset + size;
    places.planes += size / 4;
    places.has_reals |= member.kind != MemberKind::whole;
    places.has_doubles |= size == 8;
  }
  return places;
}

template <class Cell>
using EachMember = std::make_index_sequence<count_members<Cell>()>;

template <class Cell>
inline constexpr auto kMemberPlaces = place_members<Cell>(EachMember<Cell>());

// Single values, since a GPU's code may use no array of the host's.
template <class Cell>
inline constexpr int kCellPlanes = kMemberPlaces<Cell>.planes;
template <class Cell>
inline constexpr bool kHasReals = kMemberPlaces<Cell>.has_reals;
template <class Cell>
inline constexpr bool kHasDoubles = kMemberPlaces<Cell>.has_doubles;
template <class Cell, std::size_t kIndex>
inline constexpr int kPlaneOf = kMemberPlaces<Cell>.member[kIndex].plane;
template <class Cell, std::size_t kIndex>
inline constexpr int kOffsetOf = kMemberPlaces<Cell>.member[kIndex].offset;
template <class Cell, std::size_t kIndex>
inline constexpr MemberKind kKindOf = kMemberPlaces<Cell>.member[kIndex].kind;

template <class Cell>
constexpr bool is_plain_cell() {
  if constexpr (std::is_aggregate_v<Cell> && std::is_trivially_copyable_v<Cell>) {
    if constexpr (count_members<Cell>() > 0)
      return round_up<int>(kMemberPlaces<Cell>.bytes, alignof(Cell)) == sizeof(Cell);
  }
  return false;
}

template <class Cell>
concept PlainCell = is_plain_cell<Cell>();
template <class Cell>
concept WordCell = PlainCell<Cell> && !kHasDoubles<Cell>;

template <class Cell>
using CellWords = Planes<std::uint32_t, kCellPlanes<Cell>>;

/// Calls visit(std::integral_constant) for each.
template <std::size_t... kIndex, class Visit>
TESSERA_RULE void for_each_index(std::index_sequence<kIndex...> /*all*/, const Visit& visit) {
  (visit(std::integral_constant<std::size_t, kIndex>()), ...);
}

/// A float, a double, or the bits of any other member.
template <std::size_t kIndex, class Cell>
TESSERA_RULE auto member_of(const Cell& cell) {
  constexpr MemberKind kKind = kKindOf<Cell, kIndex>;
  std::conditional_t<kKind == MemberKind::twice, double,
                     std::conditional_t<kKind == MemberKind::single, float, std::uint32_t>>
      value;
  std::memcpy(&value, reinterpret_cast<const char*>(&cell) + kOffsetOf<Cell, kIndex>, sizeof value);
  return value;
}

/// Becomes whichever member of its size it initialises.
template <class Value>
struct MemberValue {
  Value value;

  template <class Member>
  requires(sizeof(Member) == sizeof(Value) &&
           (std::is_arithmetic_v<Member> || std::is_enum_v<Member>))
      // NOLINTNEXTLINE(google-explicit-constructor)
      TESSERA_RULE constexpr
      operator Member() const {
    return std::bit_cast<Member>(value);
  }
};

template <class Cell, class Make, std::size_t... kIndex>
TESSERA_RULE Cell make_members(const Make& make, std::index_sequence<kIndex...> /*members*/) {
  return Cell{MemberValue<decltype(make(std::integral_constant<std::size_t, kIndex>()))>{
      make(std::integral_constant<std::size_t, kIndex>())}...};
}

/// The cell whose members are make(std::integral_constant).
template <class Cell, class Make>
TESSERA_RULE Cell make_cell(const Make& make) {
  return make_members<Cell>(make, EachMember<Cell>());
}

template <bool kDouble, class Words>
TESSERA_RULE auto read_member(const Words& words, int plane) {
  if constexpr (!kDouble) {
    return MemberValue<std::uint32_t>{words[plane]};
  } else if constexpr (requires { words.double_at(plane); }) {
    return MemberValue<double>{words.double_at(plane)};
  } else {
    return MemberValue<std::uint64_t>{std::uint64_t{words[plane + 1]} << 32 | words[plane]};
  }
}

template <class Cell, class Words, std::size_t... kIndex>
TESSERA_RULE Cell assemble(const Words& words, std::index_sequence<kIndex...> /*members*/) {
  return Cell{
      read_member<kKindOf<Cell, kIndex> == MemberKind::twice>(words, kPlaneOf<Cell, kIndex>)...};
}

template <class Cell, class Words>
TESSERA_RULE Cell to_cell(const Words& words) {
  return assemble<Cell>(words, EachMember<Cell>());
}

template <class Cell>
TESSERA_RULE CellWords<Cell> to_words(const Cell& cell) {
  if constexpr (!kHasDoubles<Cell>) {
    return std::bit_cast<CellWords<Cell>>(cell);
  } else {
    CellWords<Cell> words;
    for_each_index(EachMember<Cell>(), [&](auto index) {
      constexpr int kPlane = kPlaneOf<Cell, decltype(index)::value>;
      const auto value = member_of<decltype(index)::value>(cell);
      if constexpr (sizeof value == 8) {
        words[kPlane] = static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(value));
        words[kPlane + 1] = static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(value) >> 32);
      } else {
        words[kPlane] = std::bit_cast<std::uint32_t>(value);
      }
    });
    return words;
  }
}

/// An infinity counts too: it is a NaN in the making, and no total can hold it.
template <class Cell>
TESSERA_RULE bool has_nan([[maybe_unused]] const Cell& cell) {
  bool found = false;
  if constexpr (kHasReals<Cell>) {
    for_each_index(EachMember<Cell>(), [&](auto index) {
      using Value = decltype(member_of<decltype(index)::value>(cell));
      if constexpr (std::is_floating_point_v<Value>) {
        found |= !(tessera::abs(member_of<decltype(index)::value>(cell)) <=
                   std::numeric_limits<Value>::max());
      }
    });
  }
  return found;
}

/// The number of the member at this offset, or with `in_planes` its first plane.
template <class Cell>
TESSERA_RULE int member_at(std::ptrdiff_t offset, bool in_planes = false) {
  int found = 0;
  for_each_index(EachMember<Cell>(), [&](auto index) {
    constexpr int kIndex = decltype(index)::value;
    if (kOffsetOf<Cell, kIndex> == offset) found = in_planes ? kPlaneOf<Cell, kIndex> : kIndex;
  });
  return found;
}

template <class Cell>
TESSERA_RULE int plane_at(std::ptrdiff_t offset) {
  return member_at<Cell>(offset, true);
}

}  // namespace tessera::lattice
