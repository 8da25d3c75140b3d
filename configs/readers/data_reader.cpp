#include "configs/readers/data_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "configs/keys/keys.hpp"
#include "configs/tensors/tensor_file.hpp"
#include "configs/values/numbers.hpp"

namespace collsim {
namespace {

struct ListedData {
  std::vector<std::int64_t> shape;             // of one rank's nested lists
  std::vector<std::vector<std::byte>> inputs;  // by rank, row by row
  std::int64_t flushed = 0;
};

void store_float(const Field& field, DataType type, std::byte* element) {
  constexpr double print_error = 1e-7;  // 3.4028235e38 is how fp32's largest is printed
  const double value = read_float(field);
  double stored = 0;
  encode(type, &value, 1, element);
  decode(type, element, 1, &stored);
  const bool too_large = std::abs(value) / (1 + print_error) > range_of(type).largest;
  if (std::isinf(value) ? stored != value : too_large) {
    field.must_be(fmt::format("within the range of {}", name_of(type)),
                  fmt::format("its largest value is {:g}", range_of(type).largest));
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

/// One list of values for each rank, flat or nested, all of one shape and within `type`'s range.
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

/// Floats are rounded to the collective's type, and `flushed` counts those that become zero.
std::vector<std::byte> elements_as(DataType type, const FileTensor& tensor, const Location& file,
                                   std::int64_t& flushed) {
  const auto bytes = std::as_bytes(std::span{tensor.bytes});
  if (tensor.type.value_or(type) == type && tensor.width == width_of(type))
    return {bytes.begin(), bytes.end()};
  if (!tensor.type || is_integer(*tensor.type) || is_integer(type)) {
    throw BadInput{file,
                   fmt::format("this file holds {}, which does not suit the dtype {}",
                               tensor.type ? name_of(*tensor.type)
                                           : fmt::format("raw elements of {} bytes", tensor.width),
                               name_of(type)),
                   "give the dtype that it was saved in"};
  }
  std::vector<double> values(bytes.size() / tensor.width);
  decode(*tensor.type, bytes.data(), values.size(), values.data());
  const auto is_too_large = [most = range_of(type).largest](double value) {
    return std::isfinite(value) && std::abs(value) > most;
  };
  if (const auto large = std::ranges::find_if(values, is_too_large); large != values.end())
    throw BadInput{
        file,
        fmt::format("this file holds {:g}, which is past the range of {}", *large, name_of(type)),
        "scale the values, or use a wider dtype"};
  std::vector<std::byte> elements(values.size() * width_of(type));
  encode(type, values.data(), values.size(), elements.data());
  flushed -= std::ranges::count(values, 0.0);
  decode(type, elements.data(), values.size(), values.data());
  flushed += std::ranges::count(values, 0.0);
  return elements;
}

void drop_rank_dimension(FileTensor& tensor, std::size_t ranks, const Location& file) {
  if (tensor.shape.empty() || std::cmp_not_equal(tensor.shape.front(), ranks))
    throw BadInput{file,
                   fmt::format("its shape is [{}], and the collective has {} ranks",
                               fmt::join(tensor.shape, ", "), ranks),
                   "the first dimension is the rank; grads.{rank}.npy names a file for each"};
  tensor.shape.erase(tensor.shape.begin());
}

/// One file whose first dimension is the rank, or a list of them, one for each.
ListedData read_data_files(const Section& section, bool has_type, Collective& collective) {
  const Field files = section.need("tensors", "grads.npy");
  const std::size_t ranks = collective.ranks.size();
  if (files.is_list() && files.items().size() != ranks)
    files.refuse(fmt::format("there are files for {} ranks, and the collective has {}",
                             files.items().size(), ranks),
                 "they count from 0");
  ListedData data;
  for (const Field& item : files.items()) {
    const EmbeddedFile file = read_embedded_file(item);
    FileTensor tensor =
        read_tensor_file(file, section.has("name") ? section.need("name", "").text() : "");
    const DataType own = tensor.type.value_or(collective.type);
    if (!has_type && data.inputs.empty()) collective.type = own;
    if (!has_type && own != collective.type)
      throw BadInput{
          file.where,
          fmt::format("it holds {}, and the first file {}", name_of(own), name_of(collective.type)),
          "give the 'dtype' to reduce them in"};
    const std::string shape = fmt::format("[{}]", fmt::join(tensor.shape, ", "));
    if (!files.is_list()) drop_rank_dimension(tensor, ranks, file.where);
    if (tensor.shape.empty()) tensor.shape = {1};
    if (!data.inputs.empty() && tensor.shape != data.shape)
      throw BadInput{file.where,
                     fmt::format("its shape is {}, and the first file's [{}]", shape,
                                 fmt::join(data.shape, ", ")),
                     "every rank's tensor has the same shape"};
    data.shape = tensor.shape;
    const std::vector<std::byte> elements =
        elements_as(collective.type, tensor, file.where, data.flushed);
    const std::ptrdiff_t each =
        std::ssize(elements) / (files.is_list() ? 1 : std::ssize(collective.ranks));
    for (auto from = elements.begin(); from != elements.end(); from += each)
      data.inputs.emplace_back(from, from + each);
  }
  return data;
}

InputData read_drawn_data(const Section& section, DataType type) {
  const auto kind = read_position(section.need("distribution", "normal"),
                                  keys::data_distribution_names, {{"gaussian", "normal"}});
  if (is_integer(type))
    section.refuse("a distribution draws floats, and the dtype is " + std::string{name_of(type)},
                   "use 'data: random' for integers");
  const double most = std::min(range_of(type).largest, 1e300);
  const auto figure = [&](const char* key, double least, double fallback) {
    return section.has(key) ? read_real(section.need(key, ""), least, most) : fallback;
  };
  section.forbid(kind == 0 ? Words{"min", "max"} : Words{"mean", "stddev"}, "this distribution",
                 "normal has mean and stddev, and uniform min and max");
  if (kind == 0)
    return {InputData::Kind::normal, {}, figure("mean", -most, 0), figure("stddev", 0, 1)};
  const double low = figure("min", -most, 0);
  const double high = figure("max", low, std::max(low, 1.0));
  return {InputData::Kind::uniform, {}, (low + high) / 2, high - low};
}

}  // namespace

std::optional<std::vector<std::int64_t>> read_data(const Field& field, bool has_type,
                                                   Collective& collective) {
  if (!field.is_list() && field.tree()->find("tensors") == nullptr) {
    collective.data = field.tree()->kind == YamlNode::Kind::mapping
                          ? read_drawn_data({field, keys::drawn_data}, collective.type)
                          : InputData{read_choice<InputData::Kind>(field, keys::input_names,
                                                                   {{"arange", "sequential"}})};
    return std::nullopt;
  }
  ListedData data = field.is_list()
                        ? read_listed_data(field, collective.type, collective.ranks.size())
                        : read_data_files({field, {"tensors", "name"}}, has_type, collective);
  collective.data = {
      InputData::Kind::listed,
      std::make_shared<const std::vector<std::vector<std::byte>>>(std::move(data.inputs))};
  collective.data.flushed = data.flushed;
  return data.shape;
}

}  // namespace collsim
