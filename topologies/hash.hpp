#pragma once

#include <bit>
#include <cstdint>

namespace collsim {

/// 2^64 over the golden ratio: steps of this size spread evenly.
inline constexpr std::uint64_t golden_step = 0x9e3779b97f4a7c15;

/// The finaliser of SplitMix64 (Steele, Lea and Flood, 2014), with Stafford's constants.
constexpr std::uint64_t mix(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31U);
}

/// The same on every machine, unlike std::hash.
template <class... Integers>
constexpr std::uint64_t hash_of(Integers... words) {
  std::uint64_t hash = 0;
  ((hash = mix(hash + golden_step + static_cast<std::uint64_t>(words))), ...);
  return hash;
}

constexpr std::uint64_t bits_of(double number) { return std::bit_cast<std::uint64_t>(number); }

/// A hash as one of `count` choices.
constexpr std::uint32_t pick(std::uint64_t hash, std::uint32_t count) {
  return static_cast<std::uint32_t>(((hash >> 32U) * count) >> 32U);
}

/// A hash as a number strictly between 0 and 1.
constexpr double unit_interval(std::uint64_t hash) {
  return (static_cast<double>(hash >> 12U) + 0.5) * 0x1p-52;
}

}  // namespace collsim
