#include "experiment/fingerprint.hpp"

#include "base/files.hpp"

namespace harness::experiment {

std::string identify(const suite::Invocation& invocation) {
  std::string identity =
      value::encode_json(invocation.call) + invocation.plugin->description.plugin.sha256;
  for (const std::filesystem::path& input : invocation.inputs) identity += base::file_stamp(input);
  return identity;
}

std::string identify_python(const suite::Case& spec) {
  return spec.in_python || spec.has_own_python ? spec.python->stamp : "";
}

}  // namespace harness::experiment
