#pragma once

#include <map>

#include "core/model/readings.h"

namespace kernelpad::cuda {

/// Gathers CUPTI's records, which come in any order and may repeat an instruction.
class InstructionTable {
 public:
  /// Even a 0 marks the metric as measured for that function.
  void add(Counter id, const QByteArray& function, qint64 offset, double value) {
    std::map<qint64, double>& column = columns_[{id, function}];
    if (value > 0) column[offset] += value;
  }

  bool has(Counter id) const {
    return std::ranges::any_of(columns_, [id](const auto& column) {
      return column.first.first == id && !column.second.empty();
    });
  }

  QList<InstructionReadings> readings() const {
    QList<InstructionReadings> all;
    for (const auto& [key, column] : columns_) {
      InstructionReadings& readings =
          all.emplace_back(InstructionReadings{infoOf(key.first).key, key.second});
      for (const auto& [offset, value] : column) {
        readings.offsets.append(offset);
        readings.values.append(value);
      }
    }
    return all;
  }

 private:
  std::map<std::pair<Counter, QByteArray>, std::map<qint64, double>> columns_;
};

}  // namespace kernelpad::cuda
