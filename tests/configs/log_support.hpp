#pragma once

#include <fmt/core.h>

#include <string>

namespace collsim {

inline const std::string log_header =
    "#   size  count  type  redop  root  time  algbw  busbw #wrong  time  algbw  busbw #wrong\n"
    "#    (B)  (elements)  (us)  (GB/s)  (GB/s)  (us)  (GB/s)  (GB/s)\n";

inline std::string rank_list(int nodes, int gpus) {
  std::string text;
  for (int rank = 0; rank < nodes * gpus; ++rank) {
    text += fmt::format("#  Rank {:2} Group  0 Pid {} on 7host{} device  0 [0x1b] NVIDIA H100\n",
                        rank, 100 + rank, rank / gpus);
  }
  return text;
}

inline std::string all_reduce_row(long size, double microseconds, int ranks) {
  const double algbw = static_cast<double>(size) / microseconds / 1e3;
  return fmt::format("{0} {1} float sum -1 {2:.2f} {3:.2f} {4:.2f} 0 {2:.2f} {3:.2f} {4:.2f} 0\n",
                     size, size / 4, microseconds, algbw, algbw * 2 * (ranks - 1) / ranks);
}

}  // namespace collsim
