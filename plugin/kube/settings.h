#pragma once

#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace why {

// A map in a small configuration document. What is absent or null reads as empty. A value of the wrong type throws a
// UserError that names the place and never the value, which may be a secret.
class Settings {
 public:
  Settings() = default;

  // The first document of JSON or YAML `text`. `origin` names it in errors, as in "kubeconfig /a/b".
  static Settings parse(std::string_view text, const std::string& origin);

  explicit operator bool() const { return node_ != nullptr; }

  std::string text(const std::string& key) const;
  std::string base64(const std::string& key) const;
  bool flag(const std::string& key) const;
  std::vector<std::string> texts(const std::string& key) const;
  std::map<std::string, std::vector<std::string>> texts_by_name(const std::string& key) const;
  Settings map(const std::string& key) const;
  std::vector<Settings> maps(const std::string& key) const;

  // A value of any type as JSON; empty if absent.
  std::string json(const std::string& key) const;

  // Throws "ORIGIN: PATH.KEY PROBLEM".
  [[noreturn]] void reject(const std::string& key, std::string_view problem,
                           const std::string& remedy = "correct it there") const;

 private:
  const nlohmann::json* find(const std::string& key) const;
  const nlohmann::json& list(const std::string& key) const;
  std::string text_of(const nlohmann::json& value, const std::string& key) const;
  Settings map_of(const nlohmann::json& value, const std::string& key) const;

  std::shared_ptr<const nlohmann::json> node_;
  std::string place_;
};

}  // namespace why
