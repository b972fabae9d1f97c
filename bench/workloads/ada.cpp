// Parses URLs of several kinds, valid and not, and takes the checksum of their normal forms.
#include "measure.h"
#include <ada.h>
#include <string>
#include <vector>

static uint64_t normalise(const std::vector<std::string> &urls) {
  uint64_t checksum = 1;
  for (const std::string &text : urls) {
    auto url = ada::parse(text);
    std::string_view normal = url ? url->get_href() : "invalid";
    checksum = measure_hash(checksum, normal.data(), normal.size());
  }
  return checksum;
}

int main() {
  // Each `$` becomes a number.
  const char *kinds[][2] = {
      {"plain", "https://www.shop$.example/items/$/view?page=$#top"},
      {"dots-and-escapes", "HTTP://User:p ss@Host$.example:80/a/../b/./$ x/%2e%2E/c?q=<$>"},
      {"ipv4", "http://192.0.2.$/$"},
      {"ipv6", "http://[2001:db8:0:0:$::$]/"},
      {"unicode", "https://bücher$.例え.example/straße/$"},
  };
  uint64_t state = 1;
  for (auto [name, pattern] : kinds) {
    std::vector<std::string> urls(2000, pattern);
    for (std::string &url : urls)
      for (size_t at; (at = url.find('$')) != std::string::npos;)
        url.replace(at, 1, std::to_string(measure_random(&state) % 300));
    uint64_t checksum = 0;
    MEASURE(name, , checksum = normalise(urls), &checksum, sizeof checksum);
  }
}
