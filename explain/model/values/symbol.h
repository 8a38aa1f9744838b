#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>  // For fmt::join, from fmt 11 on.

#include <compare>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace why {

// An immutable string that is stored once per process, so that a copy is a pointer and equality is one comparison.
// Ordering is by text. Only TemporarySymbols frees its text. Any thread may make one.
class Symbol {
 public:
  Symbol() = default;
  Symbol(std::string_view text);
  Symbol(const std::string& text) : Symbol(std::string_view(text)) {}
  Symbol(const char* literal);  // Its text is never freed, so a static variable may hold it.

  std::string_view view() const {
    if (stored_ == nullptr) return {};
    std::uint32_t size = 0;
    std::memcpy(&size, stored_, sizeof size);
    return {stored_ + sizeof size, size};
  }
  operator std::string_view() const { return view(); }
  std::string str() const { return std::string(view()); }
  bool empty() const { return stored_ == nullptr; }
  std::size_t hash() const { return std::hash<const void*>{}(stored_); }

  bool operator==(const Symbol& other) const { return stored_ == other.stored_; }
  template <class Text>
  requires(!std::same_as<Text, Symbol> && std::convertible_to<const Text&, std::string_view>) bool operator==(
      const Text& text) const {
    return view() == std::string_view(text);
  }
  std::strong_ordering operator<=>(const Symbol& other) const {
    return stored_ == other.stored_ ? std::strong_ordering::equal : view() <=> other.view();
  }

 private:
  const char* stored_ = nullptr;  // A 32-bit length, then the text. Null is the empty string.
};

// Lets a program that runs for days free the names of objects that are long gone. It covers the symbols that are first
// made while it lives, apart from literals. Only one may live at a time.
class TemporarySymbols {
 public:
  TemporarySymbols();
  TemporarySymbols(const TemporarySymbols&) = delete;
  TemporarySymbols& operator=(const TemporarySymbols&) = delete;
  ~TemporarySymbols();

  std::size_t bytes() const;
  // Afterwards, any other symbol that it covers may only be destroyed or assigned to.
  void free_all_but(std::span<const Symbol> needed);

 private:
  std::size_t first_block_;
};

}  // namespace why

template <>
struct std::hash<why::Symbol> {
  std::size_t operator()(why::Symbol symbol) const noexcept { return symbol.hash(); }
};

template <>
struct fmt::formatter<why::Symbol> : fmt::formatter<fmt::string_view> {
  template <class Context>
  auto format(why::Symbol symbol, Context& context) const {
    return fmt::formatter<fmt::string_view>::format({symbol.view().data(), symbol.view().size()}, context);
  }
};
