#pragma once

#include <memory>
#include <vector>

#include "core/ipc/link.h"

namespace kernelpad::cli {

/// The links that --via asks for. Each opens when a command first needs it, and says on standard
/// error what it waits for.
class Machines {
 public:
  /// `waitSeconds` is 0 for no limit.
  Result<void> add(const QStringList& commands, double waitSeconds);
  /// A machine goes by its command. With none there is one empty name, for this machine.
  QStringList names() const;

 private:
  std::vector<std::unique_ptr<Link>> links_;
};

}  // namespace kernelpad::cli
