#include "explain/cel/expression.h"
#include "tests/fuzz/fuzzer.h"

void why::fuzz(std::string_view input) {
  const cel::Value device = cel::evaluate(cel::parse("['a', 1, quantity('1Gi'), semver('1.2.3')]"), "", {});
  cel::evaluate(cel::parse(input), "device", device);
}
