#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "configs/document/diagnostic.hpp"

namespace collsim {

/// Numbered as in the format.
enum class ChakraType : std::uint8_t {
  invalid,
  metadata,
  load,
  store,
  compute,
  send,
  receive,
  collective,
  unknown,
};

struct ChakraNode {
  std::size_t offset = 0;  // of its record, in the unpacked file
  std::uint64_t id = 0;
  ChakraType type = ChakraType::invalid;
  std::chrono::duration<double, std::micro> duration{};
  std::vector<std::uint64_t> control_dependencies;
  std::vector<std::uint64_t> data_dependencies;

  bool on_cpu = false;
  bool skips_dimensions = false;  // `involved_dim` has a false
  std::optional<std::int64_t> thread;
  std::optional<std::int64_t> stream;
  std::optional<std::int64_t> comm_type;
  std::optional<std::int64_t> size;
  std::optional<std::int64_t> source;
  std::optional<std::int64_t> destination;
  std::optional<std::int64_t> tag;
  std::optional<std::int64_t> operations;  // floating-point
  std::optional<std::int64_t> tensor_size;
  /// Of PyTorch's `record_param_comms` for a send or a receive: the peer's place in the group.
  std::optional<std::int64_t> peer_in_group;
  std::string group;

  /// Whether it has work to do, and does not say for how long.
  [[nodiscard]] bool lacks_duration() const {
    return type == ChakraType::compute && duration.count() == 0 &&
           (operations > 0 || tensor_size > 0);
  }
};

/// One rank's trace.
struct ChakraFile {
  Location where;
  std::size_t bytes = 0;
  std::string version;
  std::vector<ChakraNode> nodes;
  /// The ranks of the process groups that it describes, ascending. None means all.
  std::map<std::string, std::vector<std::uint32_t>> groups;

  /// Throws a BadInput that names the file and the node's byte offset.
  [[noreturn]] void refuse(const ChakraNode& node, std::string_view problem,
                           std::string hint) const;
};

/// From unpacked bytes. Throws BadInput, with the offset of a record that is cut short or corrupt.
ChakraFile parse_chakra(std::string_view bytes, const Location& where);

}  // namespace collsim
