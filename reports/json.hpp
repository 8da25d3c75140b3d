#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace collsim {

/// A JSON value to be written. It keeps the library that does the writing out of every report.
class Json {
 public:
  using Array = std::vector<Json>;
  using Object = std::vector<std::pair<std::string, Json>>;  // in the order written
  using Content = std::variant<std::nullptr_t, bool, std::int64_t, std::uint64_t, double,
                               std::string, Array, Object>;

  Json() = default;  // null
  Json(bool truth) : content_{truth} {}
  template <std::integral Integer>
  Json(Integer number)
      : content_{
            std::conditional_t<std::is_signed_v<Integer>, std::int64_t, std::uint64_t>{number}} {}
  Json(double number) : content_{number} {}
  Json(std::string text) : content_{std::move(text)} {}
  Json(std::string_view text) : Json{std::string{text}} {}
  Json(const char* text) : Json{std::string{text}} {}
  Json(Array items) : content_{std::move(items)} {}
  Json(Object members) : content_{std::move(members)} {}

  [[nodiscard]] const Content& content() const { return content_; }

 private:
  Content content_;
};

/// A command's whole result: "version", then `members`. JSON has no number for them, so what is not
/// finite becomes the string "Infinity", "-Infinity" or "NaN". Invalid UTF-8 becomes U+FFFD.
std::string json_document(const Json::Object& members);
/// A value alone, on one line.
std::string json_line(const Json& value);

}  // namespace collsim
