#include "configs/readers/listed_data.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <span>

#include "configs/values/numbers.hpp"
#include "sim/schedule/collective.hpp"

namespace collsim {
namespace {

double largest_finite(DataType type) {
  switch (type) {
    case DataType::fp32: return std::numeric_limits<float>::max();
    case DataType::fp16: return 65504;
    case DataType::bf16: return 0x1.FEp127;
    case DataType::fp8_e4m3: return 448;
    case DataType::fp8_e5m2: return 57344;
    default: return std::numeric_limits<double>::max();
  }
}

void store_float(const Field& field, DataType type, std::byte* element) {
  constexpr double print_error = 1e-7;  // 3.4028235e38 is how fp32's largest is printed
  const double value = read_float(field);
  double stored = 0;
  encode(type, &value, 1, element);
  decode(type, element, 1, &stored);
  const bool too_large = std::abs(value) / (1 + print_error) > largest_finite(type);
  if (std::isinf(value) ? stored != value : too_large) {
    field.must_be(fmt::format("within the range of {}", name_of(type)),
                  fmt::format("its largest value is {:g}", largest_finite(type)));
  }
}

void store_integer(const Field& field, DataType type, std::byte* element) {
  static_assert(std::endian::native == std::endian::little, "the low bytes must come first");
  const WideNumber values = std::ldexp(WideNumber{1}, 8 * width_of(type));
  const WideNumber least = is_signed(type) ? -values / 2 : 0;
  const Field typed{fmt::format("{} data", name_of(type)), field.tree(), field.where()};
  const auto number = read_whole_number(typed, least, least + values - 1);
  const auto bits = static_cast<std::uint64_t>(number < 0 ? number + values : number);
  std::memcpy(element, &bits, width_of(type));
}

std::vector<std::int64_t> shape_of_first(const YamlNode* node) {
  std::vector<std::int64_t> shape;
  while (node->kind == YamlNode::Kind::list) {
    shape.push_back(std::ssize(node->items));
    if (node->items.empty()) break;
    node = node->items.front().get();
  }
  return shape;
}

void append_tensor(const Field& field, std::span<const std::int64_t> shape, DataType type,
                   std::size_t rank, std::vector<std::byte>& bytes) {
  if (shape.empty()) {
    bytes.resize(bytes.size() + width_of(type));
    auto* element = &bytes[bytes.size() - width_of(type)];
    is_integer(type) ? store_integer(field, type, element) : store_float(field, type, element);
    return;
  }
  const auto items = field.items();
  if (!field.is_list() || std::ssize(items) != shape.front()) {
    field.refuse(fmt::format("rank {} lists {} values here, where the first such list has {}", rank,
                             items.size(), shape.front()),
                 "every rank's data has the same shape, with rows of one length");
  }
  for (const auto& item : items) append_tensor(item, shape.subspan(1), type, rank, bytes);
}

}  // namespace

ListedData read_listed_data(const Field& field, DataType type, std::size_t ranks) {
  const auto lists = field.items();
  if (lists.size() != ranks || !lists.front().is_list()) {
    field.refuse(fmt::format("'data' must hold one list of values for each of {} ranks", ranks),
                 "for two ranks, write [[1, 2, 3], [4, 5, 6]]");
  }
  ListedData data{.shape = shape_of_first(lists.front().tree().get())};
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    append_tensor(lists[rank], data.shape, type, rank, data.inputs.emplace_back());
  }
  return data;
}

}  // namespace collsim
