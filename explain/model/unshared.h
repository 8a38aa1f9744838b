#pragma once

#include <memory>

namespace why {

// What `pointer` points to, copied first if anyone else holds it.
template <class T>
T& unshared(std::shared_ptr<T>& pointer) {
  if (pointer.use_count() > 1) pointer = std::make_shared<T>(*pointer);
  return *pointer;
}

}  // namespace why
