// As much of the standard library as the SDK's device headers use, for NVRTC.
#pragma once

using uint8_t = unsigned char;
using uint16_t = unsigned short;
using int32_t = int;
using uint32_t = unsigned;
using int64_t = long;
using uint64_t = unsigned long;
#define UINT64_C(number) number##UL
#define __builtin_inf() __builtin_bit_cast(double, 0x7FF0000000000000UL)
#define __builtin_nan(payload) __builtin_bit_cast(double, 0x7FF8000000000000UL)

namespace std {

using ::int32_t;
using ::int64_t;
using ::memcpy;
using ::ptrdiff_t;
using ::size_t;
using ::uint16_t;
using ::uint32_t;
using ::uint64_t;
using ::uint8_t;

template <class T, T kValue>
struct integral_constant {
  static constexpr T value = kValue;
  constexpr operator T() const { return kValue; }
};

template <class T, T... kValues>
struct integer_sequence {
  static constexpr size_t size() { return sizeof...(kValues); }
};
template <size_t... kValues>
using index_sequence = integer_sequence<size_t, kValues...>;

/// Doubles its length at each level, so that a long one is no deep recursion.
template <class T, T kCount>
constexpr auto count_up_to() {
  if constexpr (kCount == 0) {
    return integer_sequence<T>();
  } else {
    return []<T... kHalf>(integer_sequence<T, kHalf...> /*half*/) {
      if constexpr (kCount % 2 == 0) {
        return integer_sequence<T, kHalf..., kCount / 2 + kHalf...>();
      } else {
        return integer_sequence<T, kHalf..., kCount / 2 + kHalf..., kCount - 1>();
      }
    }
    (count_up_to<T, kCount / 2>());
  }
}
template <class T, T kCount>
using make_integer_sequence = decltype(count_up_to<T, kCount>());
template <size_t kCount>
using make_index_sequence = make_integer_sequence<size_t, kCount>;

template <class T>
struct type_identity {
  using type = T;
};
template <class T>
using type_identity_t = typename type_identity<T>::type;

template <bool kFirst, class First, class Second>
struct conditional : type_identity<First> {};
template <class First, class Second>
struct conditional<false, First, Second> : type_identity<Second> {};
template <bool kFirst, class First, class Second>
using conditional_t = typename conditional<kFirst, First, Second>::type;

template <class T>
struct remove_const : type_identity<T> {};
template <class T>
struct remove_const<const T> : type_identity<T> {};
template <class T>
using remove_const_t = typename remove_const<T>::type;

template <class T>
struct remove_cvref : remove_const<T> {};
template <class T>
struct remove_cvref<T&> : remove_const<T> {};
template <class T>
struct remove_cvref<T&&> : remove_const<T> {};
template <class T>
using remove_cvref_t = typename remove_cvref<T>::type;

template <class A, class B>
inline constexpr bool is_same_v = false;
template <class T>
inline constexpr bool is_same_v<T, T> = true;
template <class T, class... Choices>
inline constexpr bool kIsOneOf = (is_same_v<remove_const_t<T>, Choices> || ...);

template <class T>
inline constexpr bool is_floating_point_v = kIsOneOf<T, float, double>;
template <class T>
inline constexpr bool is_integral_v =
    kIsOneOf<T, bool, char, signed char, unsigned char, short, unsigned short, int, unsigned, long,
             unsigned long, long long, unsigned long long>;
template <class T>
inline constexpr bool is_arithmetic_v = is_floating_point_v<T> || is_integral_v<T>;
template <class T>
inline constexpr bool is_null_pointer_v = kIsOneOf<T, decltype(nullptr)>;
template <class T>
inline constexpr bool is_enum_v = __is_enum(T);
template <class T>
inline constexpr bool is_aggregate_v = __is_aggregate(T);
template <class T>
inline constexpr bool is_trivially_copyable_v = __is_trivially_copyable(T);
template <class T>
inline constexpr bool is_member_pointer_v = false;
template <class Member, class Owner>
inline constexpr bool is_member_pointer_v<Member Owner::*> = true;
/// A generated rule passes no pointer to a member function.
template <class T>
inline constexpr bool is_member_object_pointer_v = is_member_pointer_v<T>;

template <class A, class B>
concept same_as = is_same_v<A, B>;
template <class T>
concept floating_point = is_floating_point_v<T>;

template <class T>
T&& declval() noexcept;

template <class To, class From>
__forceinline__ constexpr To bit_cast(const From& from) {
  return __builtin_bit_cast(To, from);
}

template <class Real>
struct numeric_limits {
  static constexpr int digits = sizeof(Real) == 4 ? 24 : 53;
  static constexpr Real max() {
    return static_cast<Real>(sizeof(Real) == 4 ? 0x1.fffffep127 : 0x1.fffffffffffffp1023);
  }
  static constexpr Real quiet_NaN() { return __builtin_nan(""); }
};

template <class T, size_t kCount>
struct array {
  T elements[kCount];
};

}  // namespace std
