// Gives three JSON readers the same job: to visit the members of a dump that have a name which the model reads, and to
// step over the others. Each prints the total length of the strings that it met.
//   json_readers cursor|simdjson|nlohmann FILE
#include <simdjson.h>

#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>
#include <unordered_set>

#include "plugin/decode/dump_text.h"

namespace {

std::size_t total = 0;

bool is_read(std::string_view key) {
  static const std::unordered_set<std::string_view> names{"items",
                                                          "metadata",
                                                          "name",
                                                          "namespace",
                                                          "uid",
                                                          "creationTimestamp",
                                                          "labels",
                                                          "app",
                                                          "ownerReferences",
                                                          "spec",
                                                          "template",
                                                          "containers",
                                                          "image",
                                                          "ports",
                                                          "protocol",
                                                          "resources",
                                                          "requests",
                                                          "limits",
                                                          "cpu",
                                                          "memory",
                                                          "volumes",
                                                          "nodeName",
                                                          "tolerations",
                                                          "key",
                                                          "operator",
                                                          "effect",
                                                          "schedulerName",
                                                          "priorityClassName",
                                                          "status",
                                                          "phase",
                                                          "conditions",
                                                          "type",
                                                          "lastTransitionTime",
                                                          "startTime",
                                                          "containerStatuses",
                                                          "state",
                                                          "allocatable"};
  return names.contains(key);
}

void visit(why::JsonCursor& cursor) {
  switch (cursor.peek()) {
    case '{': return cursor.members([&](std::string_view key) { is_read(key) ? visit(cursor) : void(cursor.skip()); });
    case '[': return cursor.elements([&] { visit(cursor); });
    case '"': total += cursor.string().size(); return;
    default: cursor.skip();
  }
}

void visit(simdjson::ondemand::value value) {
  using Type = simdjson::ondemand::json_type;
  const Type type = value.type();
  if (type == Type::string) total += std::string_view(value).size();
  if (type == Type::array) {
    for (auto element : value.get_array()) visit(element.value());
  }
  if (type != Type::object) return;
  for (auto member : value.get_object()) {
    if (is_read(member.unescaped_key())) visit(member.value().value());
  }
}

struct Visitor : nlohmann::detail::json_sax_acceptor<nlohmann::json> {
  bool string(std::string& text) {
    total += skipped_at == 0 ? text.size() : 0;
    return true;
  }
  bool key(std::string& name) {
    if (skipped_at == 0 || skipped_at == depth) skipped_at = is_read(name) ? 0 : depth;
    return true;
  }
  bool start_object(std::size_t) { return ++depth != 0; }
  bool end_object() {
    if (skipped_at == depth--) skipped_at = 0;
    return true;
  }
  int depth = 0;
  int skipped_at = 0;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const std::string_view reader = argv[1];
  if (reader == "cursor") {
    why::DecodeContext context;
    std::size_t of_whole_objects = 0;  // An object that is cut is offered again.
    const auto take = [&](const why::ObjectType&, why::JsonCursor& cursor) {
      total = of_whole_objects;
      visit(cursor);
      of_whole_objects = total;
      return true;
    };
    why::read_dump_text(why::file_source(argv[2]), {take, [](const why::ListInfo&) {}}, context);
  } else if (reader == "simdjson") {
    const simdjson::padded_string text = simdjson::padded_string::load(argv[2]);
    simdjson::ondemand::parser parser;
    simdjson::ondemand::document document = parser.iterate(text);
    visit(document.get_value().value());
  } else {
    Visitor visitor;
    nlohmann::json::sax_parse(std::ifstream(argv[2]), &visitor);
  }
  std::cout << total << '\n';
}
