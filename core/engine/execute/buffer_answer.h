#pragma once

#include "core/engine/execute/buffer_reader.h"

namespace kernelpad {

Attempt<BufferAnswer> answerQuery(const BufferSource& source, const BufferQuery& query);

}  // namespace kernelpad
