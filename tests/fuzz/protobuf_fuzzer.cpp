#include "plugin/decode/object_batch.h"
#include "plugin/decode/protobuf_stream.h"
#include "plugin/kube/api_errors.h"
#include "tests/fuzz/fuzzer.h"

// The input is read both as the items of a list and as a whole reply.
void why::fuzz(std::string_view input) {
  status_message(input);
  DecodeContext context;
  for (const Kind kind : {Kind::pod, Kind::node, Kind::event}) {
    const auto batch = ObjectBatch::of(kind, context);
    for (const std::string& head : {"k8s" + std::string(1, '\0') + "\x12\xff\x7f", std::string()}) {
      ProtobufStream stream([&](std::string_view item) { batch->add_protobuf(item); });
      try {
        stream.feed(head);
        stream.feed(input.substr(0, input.size() / 2));
        stream.feed(input.substr(input.size() / 2));
        stream.finish();
      } catch (const DecodeError&) {
        continue;
      }
    }
  }
}
