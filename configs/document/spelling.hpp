#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace collsim {

using Words = std::vector<std::string_view>;

std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);
Words split_at(std::string_view text, char separator);
bool all_digits(std::string_view text);

/// What the spellings of one name share: "AllReduce" and "all-reduce" are both "allreduce".
std::string plain_spelling(std::string_view name);
/// The same for a key, which may also be a well-known short form such as "algo".
std::string plain_key(std::string_view key);

/// The known word that `word` most likely is a slip for.
std::optional<std::string_view> nearest_word(std::string_view word,
                                             std::span<const std::string_view> known);
/// A hint: the nearest word, or else the choices.
std::string suggestion(std::string_view word, std::span<const std::string_view> known);

}  // namespace collsim
