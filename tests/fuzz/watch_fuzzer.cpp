#include "plugin/decode/watch_stream.h"
#include "tests/fuzz/fuzzer.h"

// The events are the same wherever the reply is split.
void why::fuzz(std::string_view input) {
  const auto events_split_at = [&](std::size_t at) {
    std::string seen;
    try {
      WatchStream stream(
          [&](const WatchEvent& event) { seen.append(event.object).append(std::to_string(event.resource_version)); });
      stream.feed(input.substr(0, at));
      stream.feed(input.substr(at));
      stream.finish();
    } catch (const DecodeError&) {
      seen += "refused";
    }
    return seen;
  };
  require(events_split_at(0) == events_split_at(input.size() / 2));
}
