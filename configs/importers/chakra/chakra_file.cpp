// The messages are those of et_def.proto in mlcommons/chakra, each after its length as a varint.

#include "configs/importers/chakra/chakra_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>
#include <protozero/pbf_reader.hpp>

namespace collsim {
namespace {

using protozero::pbf_reader;
using protozero::tag_and_type;

constexpr std::size_t most_chakra_nodes = 2'000'000;
constexpr std::size_t most_chakra_dependencies = 50'000'000;
constexpr std::size_t longest_group_list = std::size_t{8} << 20;

constexpr std::uint32_t as_varint(std::uint32_t field) {
  return tag_and_type(field, protozero::pbf_wire_type::varint);
}

constexpr std::uint32_t as_bytes(std::uint32_t field) {
  return tag_and_type(field, protozero::pbf_wire_type::length_delimited);
}

/// Whether a list of booleans, packed or not, has a false.
bool lists_a_false(pbf_reader list) {
  while (list.next(1)) {
    if (list.tag_and_type() == as_bytes(1)) {
      for (const std::uint64_t item : list.get_packed_uint64()) {
        if (item == 0) return true;
      }
    } else if (list.tag_and_type() != as_varint(1)) {
      list.skip();
    } else if (list.get_uint64() == 0) {
      return true;
    }
  }
  return false;
}

struct ChakraAttribute {
  std::string name;
  std::optional<std::int64_t> number;  // of any width
  std::string text;
  bool has_false = false;
};

std::optional<std::int64_t> whole_part(double number) {
  return std::abs(number) < 9e18 ? std::optional{static_cast<std::int64_t>(number)} : std::nullopt;
}

ChakraAttribute chakra_attribute(pbf_reader message) {
  using enum protozero::pbf_wire_type;
  ChakraAttribute read;
  while (message.next()) {
    switch (message.tag_and_type()) {
      case as_bytes(1): read.name = message.get_string(); break;
      case as_varint(7):
      case as_varint(9):
      case as_varint(11):
      case as_varint(13):
      case as_varint(27): read.number = message.get_int64(); break;
      case as_varint(15):
      case as_varint(17): read.number = message.get_sint64(); break;
      case tag_and_type(19, fixed32): read.number = message.get_fixed32(); break;
      case tag_and_type(23, fixed32): read.number = message.get_sfixed32(); break;
      case tag_and_type(21, fixed64):
      case tag_and_type(25, fixed64): read.number = message.get_sfixed64(); break;
      case tag_and_type(3, fixed64): read.number = whole_part(message.get_double()); break;
      case tag_and_type(5, fixed32): read.number = whole_part(message.get_float()); break;
      case as_bytes(28): read.has_false = lists_a_false(message.get_message()); break;
      case as_bytes(29): read.text = message.get_string(); break;
      default: message.skip();
    }
  }
  return read;
}

void apply_attribute(ChakraAttribute attribute, ChakraNode& node) {
  using Number = std::optional<std::int64_t> ChakraNode::*;
  static constexpr auto numbers = std::to_array<std::pair<std::string_view, Number>>({
      {"tid", &ChakraNode::thread},
      {"stream", &ChakraNode::stream},
      {"comm_type", &ChakraNode::comm_type},
      {"comm_size", &ChakraNode::size},
      {"comm_src", &ChakraNode::source},
      {"comm_dst", &ChakraNode::destination},
      {"comm_tag", &ChakraNode::tag},
      {"num_ops", &ChakraNode::operations},
      {"tensor_size", &ChakraNode::tensor_size},
  });
  for (const auto& [name, member] : numbers) {
    if (attribute.name == name) node.*member = attribute.number;
  }
  if (attribute.name == "is_cpu_op") node.on_cpu = attribute.number.value_or(0) != 0;
  if (attribute.name == "involved_dim") node.skips_dimensions = attribute.has_false;
  if (attribute.name == "pg_name") {
    node.group = attribute.number ? std::to_string(*attribute.number) : std::move(attribute.text);
  }
}

std::string first_string_in(pbf_reader message) {
  return message.next(1, protozero::pbf_wire_type::length_delimited) ? message.get_string() : "";
}

/// From the inputs "[..., 3, 'send', ...]".
std::optional<std::int64_t> peer_among(std::string_view inputs) {
  const std::size_t end = std::min(inputs.find(", 'send'"), inputs.find(", 'recv'"));
  if (end == std::string_view::npos) return std::nullopt;
  const std::size_t begin = inputs.substr(0, end).find_last_not_of("0123456789") + 1;
  std::int64_t peer = 0;
  const auto read = std::from_chars(inputs.data() + begin, inputs.data() + end, peer);
  return read.ec == std::errc{} ? std::optional{peer} : std::nullopt;
}

class ChakraParser {
 public:
  ChakraParser(std::string_view bytes, const Location& where)
      : bytes_{bytes}, file_{.where = where, .bytes = bytes.size()} {}

  ChakraFile parse() && {
    if (bytes_.empty()) refuse_record("the file is empty");
    const char* const end = bytes_.data() + bytes_.size();
    for (const char* at = bytes_.data(); at != end;) {
      offset_ = at - bytes_.data();
      try {
        const std::uint64_t length = protozero::decode_varint(&at, end);
        if (std::cmp_greater(length, end - at)) {
          refuse_record(fmt::format("the file is cut short: a record of {} bytes has only {}",
                                    length, end - at));
        }
        const pbf_reader record{at, length};
        at += length;
        offset_ == 0 ? read_metadata(record) : read_node(record);
      } catch (const protozero::exception&) {
        refuse_record("this record is corrupt");
      }
    }
    return std::move(file_);
  }

 private:
  [[noreturn]] void refuse_record(
      std::string_view problem,
      std::string hint = "expected a whole Chakra .et file; convert a JSON trace first") const {
    throw BadInput{file_.where, fmt::format("at byte {}: {}", offset_, problem), std::move(hint)};
  }

  void read_metadata(pbf_reader message) {
    while (message.next()) {
      if (message.tag_and_type() == as_bytes(1)) {
        file_.version = message.get_string();
      } else if (message.tag_and_type() == as_bytes(2)) {
        chakra_attribute(message.get_message());
      } else if (message.tag() <= 2) {
        refuse_record("the first record is not a trace's metadata");
      } else {
        message.skip();
      }
    }
  }

  void add_dependency(std::vector<std::uint64_t>& list, std::uint64_t id) {
    if (++dependencies_ > most_chakra_dependencies) {
      refuse_record(
          fmt::format("the file is past the limit of {} dependencies", most_chakra_dependencies),
          "trace fewer steps");
    }
    list.push_back(id);
  }

  void add_dependencies(std::vector<std::uint64_t>& list, pbf_reader& message) {
    for (const std::uint64_t id : message.get_packed_uint64()) add_dependency(list, id);
  }

  void read_node(pbf_reader message) {
    if (file_.nodes.size() == most_chakra_nodes) {
      refuse_record(fmt::format("the file is past the limit of {} nodes", most_chakra_nodes),
                    "trace fewer steps");
    }
    ChakraNode node{.offset = offset_};
    std::string inputs;
    while (message.next()) {
      switch (message.tag_and_type()) {
        case as_varint(1): node.id = message.get_uint64(); break;
        case as_varint(3):
          node.type = static_cast<ChakraType>(
              std::min(message.get_uint64(), static_cast<std::uint64_t>(ChakraType::unknown)));
          break;
        case as_varint(4): add_dependency(node.control_dependencies, message.get_uint64()); break;
        case as_bytes(4): add_dependencies(node.control_dependencies, message); break;
        case as_varint(5): add_dependency(node.data_dependencies, message.get_uint64()); break;
        case as_bytes(5): add_dependencies(node.data_dependencies, message); break;
        case as_varint(7): node.duration = decltype(node.duration)(message.get_uint64()); break;
        case as_bytes(8): inputs = first_string_in(message.get_message()); break;
        case as_bytes(10): apply_attribute(chakra_attribute(message.get_message()), node); break;
        case as_bytes(2):
        case as_varint(6):
        case as_bytes(9): message.skip(); break;
        default:
          if (message.tag() <= 10) refuse_record("this record is corrupt");
          message.skip();
      }
    }
    if (node.type == ChakraType::metadata) read_groups(inputs);
    node.peer_in_group = peer_among(inputs);
    file_.nodes.push_back(std::move(node));
  }

  /// PyTorch lists its process groups as JSON, inside the text of a Python list.
  void read_groups(std::string_view inputs) {
    if (inputs.find("\"pg_name\"") == std::string_view::npos) return;
    const std::size_t begin = std::min(inputs.find("[{"), inputs.size());
    const std::string_view list = inputs.substr(begin, inputs.rfind("}]") + 2 - begin);
    const auto refuse = [&] {
      refuse_record("the list of process groups cannot be read",
                    R"(expected at most 8 MiB of JSON, as [{"pg_name": "0", "ranks": [0, 1]}])");
    };
    if (list.size() > longest_group_list) refuse();
    constexpr int deepest = 4;
    const auto is_shallow = [&](int depth, auto /*event*/, const auto& /*value*/) {
      if (depth > deepest) refuse();
      return true;
    };
    try {
      for (const auto& group : nlohmann::json::parse(list, is_shallow)) {
        std::vector<std::uint32_t> ranks;
        for (const auto& rank : group.at("ranks")) {
          if (!rank.is_number_unsigned() || rank.get<std::uint64_t>() >= 1U << 30U) refuse();
          ranks.push_back(rank.get<std::uint32_t>());
        }
        std::ranges::sort(ranks);
        if (std::ranges::adjacent_find(ranks) != ranks.end()) refuse();
        file_.groups[group.at("pg_name").get<std::string>()] = std::move(ranks);
      }
    } catch (const nlohmann::json::exception&) {
      refuse();
    }
  }

  std::string_view bytes_;
  ChakraFile file_;
  std::size_t offset_ = 0;  // of the record being read
  std::size_t dependencies_ = 0;
};

}  // namespace

void ChakraFile::refuse(const ChakraNode& node, std::string_view problem, std::string hint) const {
  throw BadInput{where, fmt::format("at byte {}: node {} {}", node.offset, node.id, problem),
                 std::move(hint)};
}

ChakraFile parse_chakra(std::string_view bytes, const Location& where) {
  return ChakraParser{bytes, where}.parse();
}

}  // namespace collsim
