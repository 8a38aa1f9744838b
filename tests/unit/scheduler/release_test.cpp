// The boundaries are those of the table in docs/scheduler.md, which come from release notes and source.
#include "explain/scheduler/release.h"

#include <catch2/catch.hpp>

namespace why {

TEST_CASE("a vendor's suffix does not change the release") {
  const auto [text, release] = GENERATE(table<std::string, std::string>({
      {"1.34.3", "1.34.3"},
      {"v1.31.2-eks-7f9249a", "1.31.2"},
      {"v1.33.5-gke.1080000", "1.33.5"},
      {"v1.30.4+k3s1", "1.30.4"},
      {"v1.35.0-alpha.1", "1.35.0"},
      {"1.32", "1.32"},
  }));
  CHECK(Release::parse(text).value().str() == release);
}

TEST_CASE("what is not a release is refused") {
  const char* text = GENERATE("", "1", "2.1", "11.34", "1.x", "1.34.", "1.34.3.1", "1.-3", "latest", "1.99999999999");
  INFO(text);
  CHECK_FALSE(Release::parse(text).has_value());
}

TEST_CASE("a behaviour changes between exactly these releases") {
  struct Row {
    bool Behaviours::*behaviour;
    std::string with;
    std::string without;
  };
  const Row row = GENERATE(values<Row>({
      {&Behaviours::unknown_node_name_is_an_error, "1.29.4", "1.29.5"},
      {&Behaviours::narrowed_out_are_called_filtered, "1.29.5", "1.29.6"},
      {&Behaviours::narrowed_out_are_called_filtered, "1.30.1", "1.30.3"},
      {&Behaviours::narrowed_out_are_counted, "1.32.0", "1.31"},
      {&Behaviours::volumes_narrow_nodes, "1.29.10", "1.29.11"},
      {&Behaviours::volumes_narrow_nodes, "1.30.6", "1.30.7"},
      {&Behaviours::victims_keep_reprieve_order, "1.31.2", "1.31.3"},
      {&Behaviours::sidecar_ports_count, "1.33.6", "1.33.5"},
      {&Behaviours::taint_reason_names_the_taint, "1.34.1", "1.34.2"},
      {&Behaviours::taint_reason_names_the_taint, "1.33", "1.34"},  // Without a patch number, the latest.
      {&Behaviours::devices_explain_post_filter, "1.36", "1.37.0"},
      {&Behaviours::in_tree_limit_plugins, "1.20.0", "1.31.0"},  // Outside the range, the nearest.
      {&Behaviours::success_is_reported, "1.99.0", "1.36"},
  }));
  INFO(row.with << " and " << row.without);
  CHECK(Behaviours::of(Release::parse(row.with).value()).*row.behaviour);
  CHECK_FALSE(Behaviours::of(Release::parse(row.without).value()).*row.behaviour);
}

}  // namespace why
