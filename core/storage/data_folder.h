#pragma once

#include <QString>

namespace kernelpad {

/// A folder of what Kernelpad keeps for the user, made if it is not there. Both programs share it.
QString dataFolder(const QString& name);

}  // namespace kernelpad
