#pragma once

#include "core/run/buffer_reader.h"

namespace kernelpad {

Attempt<BufferAnswer> answerQuery(const BufferSource& source, const BufferQuery& query);

}  // namespace kernelpad
