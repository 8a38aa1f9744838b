#include "explain/model/values/symbol.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>
#include <unordered_set>
#include <vector>

namespace why {
namespace {

std::string_view stored_text(const char* stored) {
  std::uint32_t size = 0;
  std::memcpy(&size, stored, sizeof size);
  return {stored + sizeof size, size};
}

// An open-addressing set of length-prefixed strings, packed into blocks that never move.
class SymbolTable {
 public:
  const char* intern(std::string_view text, bool is_literal) {
    const std::scoped_lock lock(mutex_);
    if (2 * count_ >= slots_.size()) rehash(std::max<std::size_t>(256, 2 * slots_.size()));
    const char*& slot = find(text);
    if (slot == nullptr) {
      slot = store(text);
      ++count_;
    }
    if (is_literal && literals_) literals_->insert(slot);
    return slot;
  }

  // Returns the first of the blocks that are to come.
  std::size_t begin_temporaries() {
    literals_.emplace();
    free_bytes_ = 0;
    return blocks_.size();
  }

  void end_temporaries() { literals_.reset(); }

  std::size_t bytes_from(std::size_t first_block) const {
    std::size_t bytes = 0;
    for (std::size_t i = first_block; i < blocks_.size(); ++i) bytes += blocks_[i].size();
    return bytes;
  }

  // A block stays whole if it holds a literal or a needed symbol.
  void free_from(std::size_t first_block, std::span<const Symbol> needed) {
    std::map<const char*, Block> unneeded;  // By the address of its end.
    for (; blocks_.size() > first_block; blocks_.pop_back()) {
      const char* end = blocks_.back().data() + blocks_.back().size();
      unneeded.emplace(end, std::move(blocks_.back()));
    }
    const auto block_of = [&](const char* address) {
      const auto block = unneeded.upper_bound(address);
      return block != unneeded.end() && !std::less<>{}(address, block->second.data()) ? block : unneeded.end();
    };
    const auto keep = [&](const char* address) {
      if (const auto block = block_of(address); block != unneeded.end())
        blocks_.push_back(std::move(unneeded.extract(block).mapped()));
    };
    for (const char* literal : *literals_) keep(literal);
    for (const Symbol symbol : needed) keep(symbol.view().data());
    for (const char*& slot : slots_) {
      if (block_of(slot) == unneeded.end()) continue;
      slot = nullptr;
      --count_;
    }
    rehash(slots_.size());
    free_bytes_ = 0;
  }

 private:
  using Block = std::vector<char>;

  const char*& find(std::string_view text) {
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = std::hash<std::string_view>{}(text)&mask;
    while (slots_[at] != nullptr && stored_text(slots_[at]) != text) at = (at + 1) & mask;
    return slots_[at];
  }

  void rehash(std::size_t size) {
    std::vector<const char*> old(size);
    old.swap(slots_);
    for (const char* stored : old) {
      if (stored != nullptr) find(stored_text(stored)) = stored;
    }
  }

  const char* store(std::string_view text) {
    const auto size = static_cast<std::uint32_t>(text.size());
    const std::size_t needed = sizeof size + size;
    if (free_bytes_ < needed) free_bytes_ = blocks_.emplace_back(std::max<std::size_t>(needed, 16384)).size();
    char* stored = blocks_.back().data() + (blocks_.back().size() - free_bytes_);
    std::memcpy(stored, &size, sizeof size);
    std::memcpy(stored + sizeof size, text.data(), size);
    free_bytes_ -= needed;
    return stored;
  }

  std::mutex mutex_;  // Only intern() is called while other threads run.
  std::vector<const char*> slots_;
  std::vector<Block> blocks_;
  std::size_t count_ = 0;
  std::size_t free_bytes_ = 0;                               // At the end of the last block.
  std::optional<std::unordered_set<const char*>> literals_;  // Set while symbols are temporary.
};

SymbolTable& symbol_table() {
  static auto* const table = new SymbolTable();  // Never destroyed: symbols outlive main().
  return *table;
}

}  // namespace

Symbol::Symbol(std::string_view text) : stored_(text.empty() ? nullptr : symbol_table().intern(text, false)) {}

Symbol::Symbol(const char* literal) : stored_(*literal == 0 ? nullptr : symbol_table().intern(literal, true)) {}

TemporarySymbols::TemporarySymbols() : first_block_(symbol_table().begin_temporaries()) {}

TemporarySymbols::~TemporarySymbols() { symbol_table().end_temporaries(); }

std::size_t TemporarySymbols::bytes() const { return symbol_table().bytes_from(first_block_); }

void TemporarySymbols::free_all_but(std::span<const Symbol> needed) { symbol_table().free_from(first_block_, needed); }

}  // namespace why
