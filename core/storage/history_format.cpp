#include "core/storage/history_format.h"

#include <QCborArray>
#include <QCborMap>

#include <algorithm>
#include <array>
#include <cmath>

// Every key and number below is in users' files, so none may change, whatever the model's members
// are called. A key may be added: where it is absent, its member keeps the default.
namespace kernelpad::history_format {
namespace {

// An enumerator is stored as its place in one of these lists. Add to their ends only.
constexpr auto storedOrder(CacheState /*type*/) {
  return std::array{CacheState::Cold, CacheState::Warm};
}

constexpr auto storedOrder(TimingMethod /*type*/) {
  return std::array{TimingMethod::Cupti, TimingMethod::Events};
}

constexpr auto storedOrder(Change /*type*/) {
  return std::array{Change::Unclear, Change::Faster, Change::Slower};
}

constexpr auto storedOrder(Verdict /*type*/) {
  return std::array{Verdict::Correct, Verdict::Wrong, Verdict::Unchecked, Verdict::Fault,
                    Verdict::Timeout};
}

constexpr auto storedOrder(Fault::Kind /*type*/) {
  using Kind = Fault::Kind;
  return std::array{Kind::OutOfBounds, Kind::Misaligned,    Kind::Race,
                    Kind::Barrier,     Kind::Uninitialised, Kind::Assert,
                    Kind::Unsupported, Kind::Launch,        Kind::Other};
}

constexpr auto storedOrder(Problem::Cause /*type*/) {
  return std::array{Problem::Cause::UserCode, Problem::Cause::Usage, Problem::Cause::Machine};
}

/// One map that is being written or read. So each type's keys are listed once, in its describe().
class Fields {
 public:
  template <class T>
  static QCborValue toCbor(T& value) {
    if constexpr (requires { value.has_value(); }) {
      return value ? toCbor(*value) : QCborValue(nullptr);
    } else if constexpr (requires { value.emplace_back(); }) {
      QCborArray array;
      for (auto& item : value) array.append(toCbor(item));
      return array;
    } else if constexpr (std::is_enum_v<T>) {
      const auto order = storedOrder(value);
      return static_cast<qint64>(std::ranges::find(order, value) - order.begin());
    } else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
      return static_cast<qint64>(value);
    } else if constexpr (std::is_constructible_v<QCborValue, T>) {
      return value;
    } else {
      Fields fields;
      describe(fields, value);
      return fields.map_;
    }
  }

  /// False if `stored` is not a value of this type.
  template <class T>
  static bool fromCbor(const QCborValue& stored, T& value) {
    if constexpr (requires { value.has_value(); }) {
      value = stored.isNull() ? T() : T(typename T::value_type{});
      return !value || fromCbor(stored, *value);
    } else if constexpr (requires { value.emplace_back(); }) {
      const QCborArray array = stored.toArray();
      return stored.isArray() && std::all_of(array.begin(), array.end(), [&](const auto& item) {
               return fromCbor(item, value.emplace_back());
             });
    } else if constexpr (std::is_enum_v<T>) {
      const auto order = storedOrder(value);
      const auto place = static_cast<size_t>(stored.toInteger(-1));
      if (place < order.size()) value = order[place];
      return place < order.size();
    } else if constexpr (std::is_same_v<T, bool>) {
      value = stored.toBool();
      return stored.isBool();
    } else if constexpr (std::is_integral_v<T>) {
      value = static_cast<T>(stored.toInteger());
      return stored.isInteger();
    } else if constexpr (std::is_same_v<T, double>) {
      value = stored.toDouble();
      return stored.isDouble() || stored.isInteger();
    } else if constexpr (std::is_same_v<T, QString>) {
      value = stored.toString();
      return stored.isString();
    } else {
      Fields fields(stored.toMap());
      describe(fields, value);
      return stored.isMap() && fields.sound_;
    }
  }

  template <class T>
  void operator()(const QString& key, T& value) {
    if (!reading_) {
      map_.insert(key, toCbor(value));
    } else if (const QCborValue stored = map_.value(key); !stored.isUndefined()) {
      require(fromCbor(stored, value));
    }
  }

  /// For a member that is mostly absent, and then takes no room.
  template <class T>
  void ifPresent(const QString& key, std::optional<T>& value) {
    if (reading_ || value) (*this)(key, value);
  }

  /// States what other code relies on. A map that breaks it is damaged.
  void require(bool holds) { sound_ = sound_ && holds; }

 private:
  Fields() = default;
  explicit Fields(const QCborMap& stored) : map_(stored), reading_(true) {}

  QCborMap map_;
  bool reading_ = false;
  bool sound_ = true;
};

void describe(Fields& field, Extent& extent) {
  field("x", extent.x);
  field("y", extent.y);
  field("z", extent.z);
}

void describe(Fields& field, LaunchLimits& limits) {
  field("grid", limits.grid);
  field("block", limits.block);
  field("threadsPerBlock", limits.threadsPerBlock);
  field("sharedBytesPerBlock", limits.sharedBytesPerBlock);
}

void describe(Fields& field, DeviceInfo& device) {
  field("id", device.id);
  field("name", device.name);
  field("simulated", device.simulated);
  field("uuid", device.uuid);
  field("capability", device.capability);
  field("driverVersion", device.driverVersion);
  field("memoryBytes", device.memoryBytes);
  field("multiprocessors", device.multiprocessors);
  field("l2Bytes", device.l2Bytes);
  field("limits", device.limits);
  field("attributes", device.attributes);
}

void describe(Fields& field, HeaderText& header) {
  field("path", header.path);
  field("text", header.text);
}

void describe(Fields& field, CompileRequest& source) {
  field("name", source.name);
  field("text", source.text);
  field("device", source.device);
  field("target", source.target);
  field("includeFolders", source.includeFolders);
  field("definitions", source.definitions);
  field("assignments", source.assignments);
  field("headers", source.headers);
}

void describe(Fields& field, RunSettings& settings) {
  field("cache", settings.cache);
  field("method", settings.method);
  field("seed", settings.seed);
  field("timeLimitSeconds", settings.timeLimitSeconds);
  field("strict", settings.strict);
  field("sustainedSeconds", settings.sustainedSeconds);
}

void describe(Fields& field, Instant& instant) {
  field("launch", instant.launch);
  field("block", instant.block);
  field("instructions", instant.instructions);
  field("warp", instant.warp);
}

void describe(Fields& field, PlaceInHeader& place) {
  field("file", place.file);
  field("line", place.line);
}

void describe(Fields& field, Fault& fault) {
  field("kind", fault.kind);
  field("message", fault.message);
  field("line", fault.line);
  field("otherLine", fault.otherLine);
  field("warning", fault.warning);
  field("timeout", fault.timeout);
  field("tooLarge", fault.tooLarge);
  field("instant", fault.instant);
  field("machine", fault.machine);
  field("asWritten", fault.asWritten);
  field("inHeader", fault.inHeader);
}

void describe(Fields& field, WrongElement& element) {
  field("index", element.index);
  field("got", element.got);
  field("wanted", element.wanted);
  field("members", element.members);
}

void describe(Fields& field, LargestError& error) {
  field("index", error.index);
  field("got", error.got);
  field("wanted", error.wanted);
  field("absolute", error.absolute);
  field("relative", error.relative);
  field("member", error.member);
}

void describe(Fields& field, BufferCheck& check) {
  field("name", check.name);
  field("dimensions", check.dimensions);
  field("compared", check.compared);
  field("reference", check.reference);
  field("tolerance", check.tolerance);
  field("allowance", check.allowance);
  field("passed", check.passed);
  field("wrongCount", check.wrongCount);
  field("firstWrong", check.firstWrong);
  field("unwrittenCount", check.unwrittenCount);
  field("firstUnwritten", check.firstUnwritten);
  field("ulps", check.ulps);
  field("largestError", check.largestError);
  field("cancellingCount", check.cancellingCount);
  field("unwrittenMembers", check.unwrittenMembers);
}

void describe(Fields& field, TimingConditions& conditions) {
  field("throttling", conditions.throttling);
  field("shared", conditions.shared);
}

void describe(Fields& field, Timing& timing) {
  field("microseconds", timing.microseconds);
  field("method", timing.method);
  field("cache", timing.cache);
  field("fallbackReason", timing.fallbackReason);
  field("finished", timing.finished);
  field("settled", timing.settled);
  field("conditions", timing.conditions);
  field("notes", timing.notes);
  field.require(!timing.microseconds.isEmpty());
}

void describe(Fields& field, Sustained& sustained) {
  field("seconds", sustained.seconds);
  field("runs", sustained.runs);
  field("microseconds", sustained.microseconds);
  field("clockHertz", sustained.clockHertz);
  field("watts", sustained.watts);
  field("joules", sustained.joules);
  field("throttling", sustained.throttling);
  field("notes", sustained.notes);
}

/// A count is stored under its name in JSON, which never changes: "bank_conflicts" under
/// "bankConflicts".
QString keyOfCount(QString name) {
  for (qsizetype at = name.indexOf('_'); at >= 0; at = name.indexOf('_'))
    name.replace(at, 2, name.mid(at + 1, 1).toUpper());
  return name;
}

void describe(Fields& field, Counts& counts) {
  for (const CounterInfo& info : kCounters) {
    field.ifPresent(keyOfCount(info.key), counts[info.id]);
    field.require(std::abs(counts[info.id].value_or(0)) < 0x1p60);
  }
}

void describe(Fields& field, InstructionCounts& instruction) {
  field("function", instruction.function);
  field("offset", instruction.offset);
  field("counts", instruction.counts);
  field("opcode", instruction.opcode);
}

void describe(Fields& field, LineCounts& line) {
  field("line", line.line);
  field("counts", line.counts);
  field("instructions", line.instructions);
}

void describe(Fields& field, Profile& profile) {
  field("total", profile.total);
  field("lines", profile.lines);
  field("simulated", profile.simulated);
}

void describe(Fields& field, Cause& cause) {
  field("kind", cause.kind);
  field("line", cause.line);
  field("message", cause.message);
  field("advice", cause.advice);
  field("evidence", cause.evidence);
  field("cost", cause.cost);
}

void describe(Fields& field, Problem& problem) {
  field("cause", problem.cause);
  field("message", problem.message);
  field("remedy", problem.remedy);
}

void describe(Fields& field, Diagnosis& diagnosis) {
  field("metrics", diagnosis.metrics);
  field("summary", diagnosis.summary);
  field("causes", diagnosis.causes);
  field("notes", diagnosis.notes);
  field("refusal", diagnosis.refusal);
  field("finished", diagnosis.finished);
}

void describe(Fields& field, Comparison& comparison) {
  field("variant", comparison.variant);
  field("change", comparison.change);
  field("ratio", comparison.ratio);
  field("lowRatio", comparison.lowRatio);
  field("highRatio", comparison.highRatio);
  field("baselineMicroseconds", comparison.baselineMicroseconds);
  field("rounds", comparison.rounds);
  field("sameSizes", comparison.sameSizes);
  field("pinned", comparison.pinned);
  field("failure", comparison.failure);
}

void describe(Fields& field, VariantResult& variant) {
  field("name", variant.name);
  field("verdict", variant.verdict);
  field("faults", variant.faults);
  field("checks", variant.checks);
  field("output", variant.output);
  field("notes", variant.notes);
  field("timing", variant.timing);
  field("sustained", variant.sustained);
  field("profile", variant.profile);
  field.ifPresent("diagnosis", variant.diagnosis);
  field("workBytes", variant.workBytes);
  field("workFlops", variant.workFlops);
  field("comparison", variant.comparison);
  field("unmet", variant.unmet);
  field("unchecked", variant.unchecked);
  field("failedCase", variant.failedCase);
  field("strict", variant.strict);
  field("calls", variant.calls);
}

void describe(Fields& field, RunRecord& record) {
  field("source", record.source);
  field("settings", record.settings);
  field("variants", record.variants);
  field("unfinished", record.unfinished);
  field("overruled", record.overruled);
}

void describe(Fields& field, VariantSummary& variant) {
  field("name", variant.name);
  field("verdict", variant.verdict);
  field("microseconds", variant.microseconds);
  field("sectors", variant.sectors);
  field("warned", variant.warned);
}

void describe(Fields& field, RunSummary& summary) {
  field("time", summary.time);
  field("device", summary.device);
  field("simulated", summary.simulated);
  field("cache", summary.cache);
  field("variants", summary.variants);
  field("unfinished", summary.unfinished);
  field("overruled", summary.overruled);
}

template <class T>
std::optional<T> readStored(const QByteArray& bytes) {
  QCborParserError parsing;
  const QCborValue stored = QCborValue::fromCbor(bytes, &parsing);
  T value;
  if (parsing.error != QCborError::NoError || !Fields::fromCbor(stored, value)) return std::nullopt;
  return value;
}

}  // namespace

QByteArray write(RunSummary summary) { return Fields::toCbor(summary).toCbor(); }

QByteArray write(RunRecord record) { return qCompress(Fields::toCbor(record).toCbor()); }

std::optional<RunSummary> readSummary(const QByteArray& bytes) {
  return readStored<RunSummary>(bytes);
}

std::optional<RunRecord> readRecord(const QByteArray& bytes) {
  return readStored<RunRecord>(qUncompress(bytes));
}

}  // namespace kernelpad::history_format
