#include "core/engine/compile/struct_members.h"

#include <QRegularExpression>

#include "core/base/logging.h"
#include "core/engine/sim/ptx/debug_info.h"
#include "core/engine/sim/ptx/lexer.h"
#include "core/engine/sim/ptx/parser.h"
#include "core/model/elements.h"

namespace kernelpad {
namespace {

using sim::ptx::SourceType;

/// As values.cuh leaves it in the harness, before the struct's size.
constexpr const char* kStructMark = "kernelpad has a struct of ";
constexpr const char* kStructPointer = "__kp_struct_";
/// Each is compared in passes of its own.
constexpr qsizetype kMostMembers = 256;

/// A floating-point type that a library makes of a struct. Namespaces are not recorded, so the name
/// of its member tells it from a user's type.
std::optional<Member> libraryNumber(const SourceType& type) {
  using enum layout::Scalar;
  static const QMap<std::string, std::pair<layout::Scalar, qint64>> kNumbers = {
      {"__half.__x", {Float, 2}},
      {"Half.x", {Float, 2}},
      {"half_t.storage", {Float, 2}},
      {"__nv_bfloat16.__x", {BrainFloat, 2}},
      {"BFloat16.x", {BrainFloat, 2}},
      {"bfloat16_t.storage", {BrainFloat, 2}},
      {"tfloat32_t.storage", {TensorFloat, 4}},
      {"__nv_fp8_e4m3.__x", {FloatE4M3, 1}},
      {"__nv_fp8x2_e4m3.__x", {FloatE4M3, 1}},
      {"__nv_fp8x4_e4m3.__x", {FloatE4M3, 1}},
      {"Float8_e4m3fn.x", {FloatE4M3, 1}},
      {"float_e4m3_t.storage", {FloatE4M3, 1}},
      {"__nv_fp8_e5m2.__x", {FloatE5M2, 1}},
      {"__nv_fp8x2_e5m2.__x", {FloatE5M2, 1}},
      {"__nv_fp8x4_e5m2.__x", {FloatE5M2, 1}},
      {"Float8_e5m2.x", {FloatE5M2, 1}},
      {"float_e5m2_t.storage", {FloatE5M2, 1}}};
  const SourceType* holder = &type;
  while (holder->kind == SourceType::Kind::Struct && holder->parts.size() == 1)
    holder = &holder->parts.front();
  const auto found = kNumbers.find(type.name + '.' + holder->member);
  if (found == kNumbers.end()) return std::nullopt;
  return Member{
      {}, 0, found->first, found->second, static_cast<qint64>(type.bytes) / found->second};
}

bool isVectorType(const std::string& name) {
  static const QRegularExpression pattern(
      R"(^((u?(char|short|int|long|longlong)|float|double)[1-4](_\d+a)?|__half2|__nv_bfloat162|complex<.*)$)");
  return pattern.match(QString::fromStdString(name)).hasMatch();
}

/// Their names count from the type, so those of a number are empty. A problem is a clause.
Result<Members> flattened(const SourceType& type, const QString& path);

Result<Members> membersOfPart(const SourceType& part, const QString& path) {
  // A base class, and the array in a std::array, add nothing to a name.
  const QString name = part.member.starts_with("__b_") || part.member == "__elems_"
                           ? QString()
                           : QString::fromStdString(part.member);
  const QString step = name.isEmpty() ? name : '.' + name;
  Result<Members> members = flattened(part, path + step);
  KERNELPAD_TRY(members);
  for (Member& member : *members) {
    member.name.prepend(step);
    member.offset += static_cast<qint64>(part.offset);
  }
  return members;
}

tl::unexpected<Problem> notNumbers(const QString& path, const QString& what) {
  return codeProblem((path.isEmpty() ? "it" : "its member " + path.mid(1)) + " is " + what);
}

tl::unexpected<Problem> tooManyMembers() {
  return codeProblem(
      QString("it has more than %1 members, with those of nested structs").arg(kMostMembers));
}

/// Runs of bytes, each with its kind of float, or none for integers.
QList<std::array<qint64, 4>> meaningOfBytes(const Members& members) {
  QList<std::array<qint64, 4>> runs;
  for (const Member& member : members) {
    const bool real = !isInteger(member.scalar);
    const std::array<qint64, 4> run{
        member.offset, member.offset + member.scalars() * member.scalarBytes,
        real ? static_cast<qint64>(member.scalar) : 0, real ? member.scalarBytes : 0};
    if (!runs.isEmpty() && runs.last()[1] == run[0] && runs.last()[2] == run[2] &&
        runs.last()[3] == run[3])
      runs.last()[1] = run[1];
    else
      runs.append(run);
  }
  return runs;
}

/// The first choice stands for all, if they are only other names for the same numbers.
Result<Members> membersOfUnion(const SourceType& type, const QString& path) {
  std::optional<Members> first;
  for (const SourceType& part : type.parts) {
    const Result<Members> choice = membersOfPart(part, path);
    KERNELPAD_TRY(choice);
    if (!first) first = *choice;
    if (meaningOfBytes(*choice) != meaningOfBytes(*first))
      return codeProblem("it has a union of different types" +
                         (path.isEmpty() ? path : " in " + path.mid(1)));
  }
  return first.value_or(Members());
}

Result<Members> membersOfStruct(const SourceType& type, const QString& path) {
  // Its members were left out of the debug information.
  if (type.parts.empty() && type.bytes != 1) return notNumbers(path, "of an unknown type");
  Members members;
  for (const SourceType& part : type.parts) {
    const Result<Members> more = membersOfPart(part, path);
    KERNELPAD_TRY(more);
    members += *more;
    if (members.size() > kMostMembers) return tooManyMembers();
  }
  const qint64 count = scalarsOf(members);
  if (path.isEmpty() || !isVectorType(type.name) || count > 4 ||
      meaningOfBytes(members).size() != 1 ||
      count * members.first().scalarBytes != static_cast<qint64>(type.bytes))
    return members;
  return Members{{{}, 0, members.first().scalar, members.first().scalarBytes, count}};
}

Result<Members> membersOfArray(const SourceType& type, const QString& path) {
  Result<Members> each = flattened(type.parts.front(), path);
  if (!each || each->isEmpty()) return each;
  if (type.bytes == 0) return notNumbers(path, "an array of no size");
  const Member shape{.dimensions = {type.extents.begin(), type.extents.end()}};
  if (Member whole = each->first(); each->size() == 1 && whole.name.isEmpty()) {
    whole.dimensions = shape.dimensions + whole.dimensions;
    return Members{whole};
  }
  if (shape.scalars() * each->size() > kMostMembers) return tooManyMembers();
  Members members;
  for (qint64 index = 0; index < shape.scalars(); ++index) {
    for (Member member : *each) {
      member.name.prepend(shape.nameOfScalar(index));
      member.offset += index * static_cast<qint64>(type.parts.front().bytes);
      members.append(member);
    }
  }
  return members;
}

Result<Members> flattened(const SourceType& type, const QString& path) {
  using enum SourceType::Kind;
  if (const auto number = libraryNumber(type); number && !path.isEmpty()) return Members{*number};
  if (type.kind == Struct) return membersOfStruct(type, path);
  if (type.kind == Union) return membersOfUnion(type, path);
  if (type.kind == Array) return membersOfArray(type, path);
  if (type.kind == Pointer) return notNumbers(path, "a pointer");
  if (type.kind == BitField) return notNumbers(path, "a bit-field");
  if (type.kind == Unknown) return notNumbers(path, "of an unknown type");
  if (type.bytes > 8 || !std::has_single_bit(type.bytes))
    return notNumbers(path, "wider than 64 bits");
  layout::Scalar scalar = type.kind == Signed ? layout::Scalar::Signed : layout::Scalar::Unsigned;
  if (type.kind == Float) scalar = layout::Scalar::Float;
  return Members{{{}, 0, scalar, static_cast<qint64>(type.bytes)}};
}

Result<Members> membersOfElement(const SourceType& type) {
  Result<Members> members = flattened(type, {});
  KERNELPAD_TRY(members);
  if (members->isEmpty()) return codeProblem("it has no members");
  for (Member& member : *members) {
    if (!member.name.startsWith('.')) member.name.prepend(".elements");
    member.name.remove(0, 1);
  }
  std::ranges::stable_sort(*members, {}, &Member::offset);
  return members;
}

/// A kernel with a pointer for each storage. It leads to a holder of the element if that is a
/// struct, since a type that is only pointed to may be left out.
QByteArray structsKernel(const UnitBuilder& units) {
  QByteArray text =
      "\nnamespace __kp_lines {\nusing ::__kp::ceil_div;\nconstexpr bool simulated = ";
  text += units.simulated ? "true;\n" : "false;\n";
  text += "extern \"C\" __global__ void kernelpad_structs(void** __kp_out) {\n";
  for (qsizetype index = 0; index < units.experiment.storage.size(); ++index) {
    const Storage& storage = units.experiment.storage[index];
    const QByteArray pointer = kStructPointer + QByteArray::number(index);
    const QByteArray& name = storage.name.text;
    text += '{';
    for (const Let& let : units.experiment.letsBehind(storage.type.value_or(Fragment())))
      text += "const auto " + let.name.text + " = (" + let.value.text + ");";
    text += "using __kp_type = " +
            (storage.type ? storage.type->text
                          : "::__kp::VariableLayout<decltype(" +
                                QByteArray(name.startsWith("::") ? "" : "::") + name +
                                ")>::ElementOfVariable") +
            "; auto* " + pointer + " = static_cast<::__kp::StructHolder<__kp_type>*>(*__kp_out);" +
            "*__kp_out = &" + pointer + "->element; }\n";
  }
  return text + "}\n}\n";
}

std::map<std::string, SourceType> structTypes(const cuda::NvrtcOutput& output) {
  try {
    if (!output.failure)
      return sim::ptx::readPointeeTypes(
          sim::ptx::parse({output.ptx.constData(), static_cast<size_t>(output.ptx.size())}),
          kStructPointer);
  } catch (const sim::ptx::SyntaxError& error) {
    qCDebug(logging::cuda) << error.what();
  }
  qCDebug(logging::cuda) << "structs were not described:" << output.log;
  return {};
}

}  // namespace

QList<Diagnostic> describeStructs(Program& program, const UnitBuilder& units, CompileJob harnessJob,
                                  const QByteArray& harnessPtx, CachedCompile& cache) {
  if (!harnessPtx.contains(kStructMark)) return {};
  cuda::NvrtcInput& input = harnessJob.input;
  input.source = units.rewrite.skeleton() + structsKernel(units);
  input.nameExpressions.clear();
  input.options.replaceInStrings("--gpu-architecture=sm_", "--gpu-architecture=compute_");
  input.options.append("--device-debug");
  std::map<std::string, SourceType> types = structTypes(cache.run(harnessJob));
  cache.prepareForMore(false);

  QList<Diagnostic> errors;
  for (qsizetype index = 0; index < units.experiment.storage.size(); ++index) {
    const SourceType& holder = types[kStructPointer + std::to_string(index)];
    if (holder.parts.size() == 1 && holder.parts.front().kind == SourceType::Kind::Signed) continue;
    // A type may differ between the two units, as by __CUDACC_DEBUG__.
    const bool described =
        holder.parts.size() == 1 &&
        harnessPtx.contains(kStructMark + QByteArray::number(holder.bytes) + '.');
    const Result<Members> members = described
                                        ? membersOfElement(holder.parts.front())
                                        : codeProblem("the compiler did not describe its members");
    program.storage[index].members = members.value_or(Members());
    const Expectation* expectation =
        units.experiment.expectationFor(units.experiment.storage[index]);
    if (members || expectation == nullptr) continue;
    errors.append(units.file().diagnostic(
        expectation->name.span, "this struct cannot be compared: " + members.error().message));
    errors.last().hint =
        "Have a kernel copy the numbers into a buffer of their own, and check that.";
  }
  return errors;
}

}  // namespace kernelpad
