#include "store/file/lease.hpp"

#include <aunar/error.hpp>

#include "platform/lease_file.hpp"

namespace aunar::detail {

Lease::Lease(FileIdentity store) : file_(lease_file_for(store)) {}

bool Lease::holds(std::uint64_t token) const {
  return (in_memory_ != 0 && token == in_memory_) || read_lease_file(file_) == token;
}

void Lease::renew(std::uint64_t replaced, std::uint64_t token) {
  in_memory_ = 0;
  if (write_lease_file(file_, token)) return;
  if (read_lease_file(file_) == replaced)
    throw Error(ErrorCode::io, "cannot write the writer's lease, " + file_.string());
  in_memory_ = token;
}

}  // namespace aunar::detail
