#include "explain/model/symbol.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <vector>

namespace why {
namespace {

std::string_view stored_text(const char* stored) {
  std::uint32_t size = 0;
  std::memcpy(&size, stored, sizeof size);
  return {stored + sizeof size, size};
}

// An open-addressing set of length-prefixed strings, packed into blocks that never move.
class SymbolShard {
 public:
  const char* intern(std::string_view text, std::size_t hash) {
    const std::lock_guard lock(mutex_);
    if (2 * count_ >= slots_.size()) grow();
    const char*& slot = find(text, hash);
    if (slot == nullptr) {
      slot = store(text);
      ++count_;
    }
    return slot;
  }

 private:
  const char*& find(std::string_view text, std::size_t hash) {
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = (hash >> 16) & mask;
    while (slots_[at] != nullptr && stored_text(slots_[at]) != text) at = (at + 1) & mask;
    return slots_[at];
  }

  void grow() {
    std::vector<const char*> old(std::max<std::size_t>(256, 2 * slots_.size()));
    old.swap(slots_);
    for (const char* stored : old) {
      if (stored != nullptr) find(stored_text(stored), std::hash<std::string_view>{}(stored_text(stored))) = stored;
    }
  }

  const char* store(std::string_view text) {
    const auto size = static_cast<std::uint32_t>(text.size());
    const std::size_t needed = sizeof size + size;
    if (blocks_.empty() || blocks_.back().size() - used_ < needed) {
      blocks_.emplace_back(std::max<std::size_t>(needed, 16384));
      used_ = 0;
    }
    char* stored = blocks_.back().data() + used_;
    std::memcpy(stored, &size, sizeof size);
    std::memcpy(stored + sizeof size, text.data(), size);
    used_ += needed;
    return stored;
  }

  std::mutex mutex_;
  std::vector<const char*> slots_;
  std::vector<std::vector<char>> blocks_;
  std::size_t count_ = 0;
  std::size_t used_ = 0;
};

}  // namespace

Symbol::Symbol(std::string_view text) {
  if (text.empty()) return;
  static auto* const shards = new std::array<SymbolShard, 16>();  // Never destroyed: symbols outlive main().
  thread_local std::array<const char*, 4096> recent{};            // Spares the lock for common words.
  const std::size_t text_hash = std::hash<std::string_view>{}(text);
  const char*& cached = recent[(text_hash >> 4) % recent.size()];
  if (cached == nullptr || stored_text(cached) != text) {
    cached = (*shards)[text_hash % shards->size()].intern(text, text_hash);
  }
  stored_ = cached;
}

}  // namespace why
