#include "explain/cel/tokens.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <locale>
#include <sstream>

namespace why::cel {
namespace {

bool is_digit_at(std::string_view text, std::size_t at) {
  return at < text.size() && text[at] >= '0' && text[at] <= '9';
}

std::size_t end_of_word(std::string_view text, std::size_t at) {
  while (at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_')) ++at;
  return at;
}

Value number_value(std::string_view text) {
  const bool hex = text.starts_with("0x");
  std::int64_t integer = 0;
  const char* const last = text.data() + text.size();
  const auto [end, problem] = std::from_chars(text.data() + (hex ? 2 : 0), last, integer, hex ? 16 : 10);
  if (problem == std::errc{} && end == last) return {integer};
  if (!hex && text.find_first_of(".eE") != std::string_view::npos) {
    std::istringstream stream{std::string(text)};
    stream.imbue(std::locale::classic());
    if (double real = 0; stream >> real && stream.eof()) return {real};
  }
  return unsupported(fmt::format("the number {}", text));
}

Token read_number(std::string_view rest) {
  std::size_t end = end_of_word(rest, 0);
  if (rest.substr(end).starts_with('.') && is_digit_at(rest, end + 1)) end = end_of_word(rest, end + 1);
  const bool in_exponent = !rest.starts_with("0x") && (rest[end - 1] == 'e' || rest[end - 1] == 'E');
  if (in_exponent && is_digit_at(rest, end + 1) && (rest[end] == '-' || rest[end] == '+')) {
    end = end_of_word(rest, end + 1);
  }
  return {Token::Kind::literal, rest.substr(0, end), number_value(rest.substr(0, end))};
}

// `start` is 1 after the prefix of a raw string, else 0.
Token read_string(std::string_view rest, std::size_t start) {
  constexpr std::string_view escapes = "\\'\"`?abfnrtv";
  constexpr std::string_view meanings = "\\'\"`?\a\b\f\n\r\t\v";
  const bool triple = rest.substr(start).starts_with(std::string(3, rest[start]));
  const std::string_view quote = rest.substr(start, triple ? 3 : 1);
  std::string text;
  bool understood = true;
  for (std::size_t at = start + quote.size(); at < rest.size(); ++at) {
    if (rest.substr(at).starts_with(quote)) {
      return {Token::Kind::literal, rest.substr(0, at + quote.size()),
              understood ? Value{text} : unsupported("a numeric escape in a string")};
    }
    if (start == 0 && rest[at] == '\\' && at + 1 < rest.size()) {
      const std::size_t escape = escapes.find(rest[++at]);
      understood = understood && escape != std::string_view::npos;
      if (understood) text += meanings[escape];
    } else {
      text += rest[at];
    }
  }
  return {Token::Kind::literal, rest, unsupported("a string that does not end")};
}

Token read_token(std::string_view rest) {
  const auto is_quote_at = [&](std::size_t at) { return at < rest.size() && (rest[at] == '"' || rest[at] == '\''); };
  if (is_digit_at(rest, 0) || (rest[0] == '.' && is_digit_at(rest, 1))) return read_number(rest);
  if (is_quote_at(0)) return read_string(rest, 0);
  if ((rest[0] == 'r' || rest[0] == 'R') && is_quote_at(1)) return read_string(rest, 1);
  if (const std::string_view word = rest.substr(0, end_of_word(rest, 0)); !word.empty()) {
    if (word == "true" || word == "false") return {Token::Kind::literal, word, {word == "true"}};
    return {word == "in" ? Token::Kind::punctuation : Token::Kind::name, word};
  }
  constexpr std::array<std::string_view, 6> pairs{"&&", "||", "==", "!=", "<=", ">="};
  const bool is_pair = std::ranges::find(pairs, rest.substr(0, 2)) != pairs.end();
  return {Token::Kind::punctuation, rest.substr(0, is_pair ? 2 : 1)};
}

}  // namespace

std::vector<Token> tokenize(std::string_view source) {
  std::vector<Token> tokens;
  const auto skip_to = [&](std::size_t at) { source.remove_prefix(std::min(at, source.size())); };
  for (skip_to(source.find_first_not_of(" \t\r\n\f")); !source.empty();
       skip_to(source.find_first_not_of(" \t\r\n\f"))) {
    if (source.starts_with("//")) {
      skip_to(source.find('\n'));
    } else {
      tokens.push_back(read_token(source));
      skip_to(tokens.back().text.size());
    }
  }
  tokens.emplace_back();
  return tokens;
}

}  // namespace why::cel
