#include "host/runs/sweep/run_result.hpp"

namespace tessera::host {

Bytes RunResult::packed() const {
  Message message(run, exit_status, error, steps, updates, hash, names, finals, time_means,
                  time_variances, series, uint64_t{fields.size()});
  for (const FieldSample& field : fields) {
    message.add(field.element, field.missing, field.strip_cells, field.strips);
  }
  return message.bytes();
}

RunResult RunResult::unpacked(Bytes bytes) {
  MessageReader message(std::move(bytes));
  RunResult result;
  message.read(result.run, result.exit_status, result.error, result.steps, result.updates,
               result.hash, result.names, result.finals, result.time_means, result.time_variances,
               result.series);
  result.fields.resize(message.next<uint64_t>());
  for (FieldSample& field : result.fields) {
    message.read(field.element, field.missing, field.strip_cells, field.strips);
  }
  return result;
}

}  // namespace tessera::host
