// The quick test of rule.hpp, on a group of nodes at once. Its loops are written to be vectorised.
#pragma once

#include <cstring>

#include "rule.hpp"
#include "tessera/cpu/words.hpp"

namespace epidemic {

inline constexpr std::uint32_t kGroupNodes = 256;

struct alignas(64) Screen {
  std::uint8_t bound[kGroupNodes];
  std::uint8_t leading[kGroupNodes];
  std::uint64_t candidates[kGroupNodes / 64];  ///< a bit for each node that may leave

  /// Whether any node of the group can change.
  template <class Count>
  bool find_bounds(const Rule& rule, const Contacts<Count>& contacts, const std::uint8_t* states,
                   std::uint64_t first) {
    std::uint8_t state[kGroupNodes];
    std::memcpy(state, states + first, sizeof state);
    std::memset(bound, 0, sizeof bound);
    for (std::uint8_t compartment = 0; compartment < static_cast<std::uint8_t>(rule.compartments);
         ++compartment) {
      const std::uint8_t base = rule.base[compartment];
      if (base == 0) continue;
      for (std::uint32_t i = 0; i < kGroupNodes; ++i)
        bound[i] |= state[i] == compartment ? base : 0;
    }
    for (std::uint32_t source = 0; source < rule.sources; ++source) {
      std::uint8_t exposure[kGroupNodes];
      read_contacts(contacts, source, first, exposure);
      for (std::uint8_t compartment = 0; compartment < static_cast<std::uint8_t>(rule.compartments);
           ++compartment) {
        const std::uint16_t slope = rule.slope[source][compartment];
        if (slope == 0) continue;
        for (std::uint32_t i = 0; i < kGroupNodes; ++i) {
          const std::uint8_t felt = exposure[i] & (state[i] == compartment ? 0xFF : 0);
          bound[i] = tessera::min<std::uint16_t>(bound[i] + slope * felt, 255);
        }
      }
    }
    std::uint8_t any = 0;
    for (const std::uint8_t value : bound) any |= value;
    return any != 0;
  }

  template <tessera::cpu::Isa isa>
  void find_candidates(const Draws& draws, std::uint64_t first) {
    using Words = tessera::cpu::Words<isa>;
    constexpr std::uint32_t kBlocks = kGroupNodes / kNodesPerBlock;
    std::uint32_t by_word[4][kBlocks];
    for (std::uint32_t block = 0; block < kBlocks; block += Words::kLanes) {
      const auto drawn = draws.leading_bytes(Words::counting_from(first / kNodesPerBlock + block));
      for (int word = 0; word < 4; ++word) drawn.word[word].store(by_word[word] + block);
    }
    std::uint32_t by_block[kBlocks * 4];
    _Pragma("GCC unroll 1") for (std::uint32_t block = 0; block < kBlocks; ++block) {
      for (int word = 0; word < 4; ++word) by_block[block * 4 + word] = by_word[word][block];
    }
    std::memcpy(leading, by_block, sizeof leading);

    std::uint8_t passes[kGroupNodes];
    for (std::uint32_t i = 0; i < kGroupNodes; ++i)
      passes[i] = (bound[i] != 0) & (leading[i] <= bound[i]);
    pack(passes);
  }

 private:
  template <class Count>
  static void read_contacts(const Contacts<Count>& contacts, std::uint32_t source,
                            std::uint64_t first, std::uint8_t (&exposure)[kGroupNodes]) {
    Count sum[kGroupNodes];
    std::memcpy(sum, contacts.array(source) + first, sizeof sum);
    for (std::uint32_t copy = 1; copy < contacts.copies; ++copy) {
      const Count* const counts = contacts.array(source, copy) + first;
      for (std::uint32_t i = 0; i < kGroupNodes; ++i) sum[i] += counts[i];
    }
    for (std::uint32_t i = 0; i < kGroupNodes; ++i)
      exposure[i] = contacts.as_byte(sum[i], first + i);
  }

  /// A multiplication gathers the low bits of eight bytes in the top byte.
  void pack(const std::uint8_t (&passes)[kGroupNodes]) {
    static_assert(std::endian::native == std::endian::little);
    for (std::uint32_t word = 0; word < kGroupNodes / 64; ++word) {
      std::uint64_t bits = 0;
      for (std::uint32_t byte = 0; byte < 8; ++byte) {
        std::uint64_t eight = 0;
        std::memcpy(&eight, passes + word * 64 + byte * 8, sizeof eight);
        bits |= (eight * 0x0102040810204080U >> 56) << (byte * 8);
      }
      candidates[word] = bits;
    }
  }
};

}  // namespace epidemic
