// The formats are those of numpy.lib.format, and of the README of huggingface/safetensors.

#include "configs/tensors/tensor_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>
#include <utility>

#include "configs/values/numbers.hpp"

namespace collsim {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";
/// In the order of DataType.
constexpr auto npy_codes = std::to_array<std::string_view>(
    {"f4", "f8", "f2", "", "", "", "i1", "u1", "i4", "u4", "i8", "u8"});
constexpr auto safetensors_codes = std::to_array<std::string_view>(
    {"F32", "F64", "F16", "BF16", "F8_E4M3", "F8_E5M2", "I8", "U8", "I32", "U32", "I64", "U64"});

class TensorReader {
 public:
  explicit TensorReader(const EmbeddedFile& file) : where_{file.where}, rest_{file.bytes} {}

  FileTensor npy() {
    const bool is_first_version = take(npy_magic.size() + 2)[npy_magic.size()] == 1;
    // Python's literal is YAML, but for its tuple.
    std::string header{take(number(is_first_version ? 2 : 4))};
    std::ranges::replace(header, '(', '[');
    std::ranges::replace(header, ')', ']');
    const Section keys{{"the header", parsed(header), where_}, {"descr", "fortran_order", "shape"}};
    const std::string code{keys.need("descr", "'<f4'").text()};
    const std::string_view kind =
        std::string_view{code}.substr(std::min<std::size_t>(code.size(), 1));
    FileTensor tensor = kind == "V1" || kind == "V2" ? FileTensor{.width = kind[1] - '0'}
                                                     : of_type(kind, npy_codes);
    tensor.bytes = take(read_shape(keys, tensor));
    for (auto element = tensor.bytes.begin(); code.front() == '>' && element != tensor.bytes.end();
         element += tensor.width)
      std::reverse(element, element + tensor.width);
    return read_boolean(keys.need("fortran_order", "False")) ? in_row_order(tensor) : tensor;
  }

  FileTensor safetensors(std::string_view name) {
    if (rest_.size() > 8 && rest_[8] != '{')
      refuse("this is neither a .npy nor a safetensors file",
             "save it with numpy.save or safetensors.torch.save_file");
    nlohmann::json json = nlohmann::json::parse(take(number(8)), nullptr, false);
    if (!json.is_object()) refuse_header();
    json.erase("__metadata__");
    const YamlTree header = parsed(json.dump());
    Words names;
    for (const YamlEntry& entry : header->entries) names.push_back(entry.key);

    if (name.empty() && names.size() == 1) name = names.front();
    const auto entry = std::ranges::find(header->entries, name, &YamlEntry::key);
    if (entry == header->entries.end()) {
      refuse(name.empty() ? fmt::format("this file has {} tensors", names.size())
                          : "this file has no tensor " + in_quotes(name),
             "name one, as in grads.safetensors#NAME; " + suggestion(name, names));
    }
    const Section keys{{entry->key, entry->value, where_}, {"dtype", "shape", "data_offsets"}};
    FileTensor tensor = of_type(keys.need("dtype", "F32").text(), safetensors_codes);
    const std::vector<Field> offsets = keys.need("data_offsets", "[0, 4]").items();
    const std::uint64_t bytes = read_shape(keys, tensor);
    const auto offset = [&](std::size_t at) { return read_integer(offsets[at], 0, 1L << 60); };
    if (offsets.size() != 2 || std::cmp_not_equal(offset(1) - offset(0), bytes)) refuse_header();
    take(offset(0));
    tensor.bytes = take(bytes);
    return tensor;
  }

 private:
  [[noreturn]] void refuse(std::string problem, std::string hint) const {
    throw BadInput{where_, std::move(problem), std::move(hint)};
  }

  [[noreturn]] void refuse_header() const {
    refuse("this file's header is damaged", "save or copy it again");
  }

  [[nodiscard]] YamlTree parsed(const std::string& header) const {
    try {
      return parse_yaml(header, where_);
    } catch (const BadInput&) {
      refuse_header();
    }
  }

  std::string_view take(std::uint64_t bytes) {
    if (bytes > rest_.size())
      refuse(fmt::format("this file is cut short: it lacks {} bytes or more", bytes - rest_.size()),
             "copy all of it again");
    return std::exchange(rest_, rest_.substr(bytes)).substr(0, bytes);
  }

  std::uint64_t number(std::size_t bytes) {
    std::uint64_t value = 0;
    std::memcpy(&value, take(bytes).data(), bytes);
    return value;
  }

  [[nodiscard]] FileTensor of_type(std::string_view code,
                                   std::span<const std::string_view> codes) const {
    const auto known = std::ranges::find(codes, code);
    if (code.empty() || known == codes.end())
      refuse("its elements are of the type " + in_quotes(code) + ", which NCCL does not reduce",
             "convert them to float32");
    const auto type = static_cast<DataType>(known - codes.begin());
    return {type, width_of(type)};
  }

  /// Gives its bytes.
  static std::uint64_t read_shape(const Section& keys, FileTensor& tensor) {
    double bytes = tensor.width;
    for (const Field& length : keys.need("shape", "[8, 1024]").items())
      bytes *= tensor.shape.emplace_back(read_integer(length, 1, 1L << 40));
    return static_cast<std::uint64_t>(std::min(bytes, 1e18));
  }

  static FileTensor in_row_order(const FileTensor& by_columns) {
    FileTensor tensor = by_columns;
    for (std::size_t from = 0; from < tensor.bytes.size() / tensor.width; ++from) {
      std::size_t to = 0;
      for (std::size_t rest = from; const std::size_t length : tensor.shape)
        to = to * length + std::exchange(rest, rest / length) % length;
      by_columns.bytes.copy(&tensor.bytes[to * tensor.width], tensor.width, from * tensor.width);
    }
    return tensor;
  }

  Location where_;
  std::string_view rest_;
};

}  // namespace

FileTensor read_tensor_file(const EmbeddedFile& file, std::string_view name) {
  return file.bytes.starts_with(npy_magic) ? TensorReader{file}.npy()
                                           : TensorReader{file}.safetensors(name);
}

}  // namespace collsim
