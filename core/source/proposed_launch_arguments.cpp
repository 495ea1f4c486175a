// ProposedLaunch: the arguments, with the buffers and views that they need.

#include "core/source/proposed_launch.h"
#include "core/source/proposed_views.h"

namespace kernelpad {
namespace {

/// The data members of a plain struct of the file's, or none.
QList<ScannedParameter> membersOf(const SourceSet& set, const QString& type) {
  const QByteArray name = type.toUtf8();
  for (const Source& source : set.sources()) {
    for (const Declaration& declaration : source.outline.declarations) {
      const size_t open = findOutsideBrackets(declaration.tokens, "{");
      if (std::ranges::count(declaration.names, viewOf(name)) == 0 ||
          open == declaration.tokens.size())
        continue;
      const Tokens body =
          declaration.tokens.subspan(open + 1, closingBracket(declaration.tokens, open) - open - 1);
      if (mentions(body, {"(", "{", "[", ",", ":", "static"}) ||
          mentions(declaration.tokens, {"enum", "union"}))
        return {};
      QList<ScannedParameter> members;
      for (size_t at = 0; at < body.size(); at = findOutsideBrackets(body, ";", at) + 1)
        members += scanParameters(body.subspan(at, findOutsideBrackets(body, ";", at) - at));
      return members;
    }
  }
  return {};
}

}  // namespace

QString ProposedLaunch::valueByName(const QString& name) {
  if (matchesPattern(
          name, "offset|start|begin|^base|^first|idx|index|shift|^id$|^pad|dir$|layer|mode|flag"))
    return "0";
  return matchesPattern(
             name,
             "step|^inc|iter|rep(eat|s)|loops?|round|radius|seed|val(ue)?$|scal|factor|(?-i:^["
             "abrsxv]$)")
             ? "1"
             : "";
}

/// To the compiler a texture is a number, so its written type or its use must tell.
std::optional<ViewKind> ProposedLaunch::handleKind(const ScannedParameter& parameter) const {
  QString type = parameter.type;
  if (const ScannedKernel* kernel = subject_.definition.kernel) {
    const auto written =
        std::ranges::find(kernel->parameters, parameter.name, &ScannedParameter::name);
    if (written != kernel->parameters.end() && !parameter.name.isEmpty()) type += written->type;
  }
  if (matchesPattern(type, R"(^[^<]*\bCUtensorMap)")) return ViewKind::TensorMap;
  if (matchesPattern(type, "tex\\w*Object") || habits_.fetchThrough(parameter.name, "tex").direct)
    return ViewKind::Texture;
  if (matchesPattern(type, "surf\\w*Object") || habits_.fetchThrough(parameter.name, "surf").direct)
    return ViewKind::Surface;
  return std::nullopt;
}

/// Room for any index that the sizes could make together.
QString ProposedLaunch::usualCount() {
  if (!count_.isEmpty()) return count_;
  sizes_.removeIf([this](const QString& size) { return lines_.varies(size); });
  if (sizes_.isEmpty()) sizes_.append(declareUsualSize("n"));
  if (rank_ == 1 && !fixedThreads_.isEmpty()) sizes_.append(fixedThreads_);
  if (sizes_.size() == 1) return count_ = QStringList(rank_, sizes_[0]).join(" * ");
  if (sizes_.size() == rank_) return count_ = sizes_.join(" * ");
  QString largest = sizes_[0];
  for (const QString& size : sizes_.mid(1)) largest = largerOf(largest, size);
  return count_ = QStringList(rank_, lines_.declare("largest", largest)).join(" * ");
}

std::optional<QString> ProposedLaunch::hostCount(const HostVariable& origin,
                                                 const QString& element) {
  const HostCall* call = lines_.allocationOf(origin);
  if (call == nullptr) return std::nullopt;
  const bool pitched = call->place.token->text == "cudaMallocPitch";
  const std::optional<QString> bytes = lines_.valueOf(call->argument(pitched ? 2 : 1));
  const std::optional<QString> rows = pitched ? lines_.valueOf(call->argument(3)) : "";
  if (!bytes || !rows || lines_.varies(*bytes + ' ' + *rows)) return std::nullopt;
  return (pitched ? bracketed(rows->toUtf8()) + " * " : "") + elementsIn(*bytes, element);
}

QString ProposedLaunch::bufferFor(const ScannedParameter& parameter, const HostExpression& value) {
  const QString type = unqualified(parameter.type);
  QString element =
      type.left(type.contains('(') ? type.indexOf('(')
                                   : std::max(type.lastIndexOf('*'), type.lastIndexOf('[')))
          .trimmed();
  if (element == "void") element = "float";
  HostVariable origin = lines_.host.originOf(value);
  std::optional<QString> count = hostCount(origin, element);
  std::optional<QString> offset;
  if (!origin.offset.tokens.empty()) {
    // Only with the whole size known is there sure to be room after it.
    const auto isOfElement = [&](const HostExpression& pointer) {
      return lines_.host.typeOf({withoutCasts(pointer.tokens), pointer.place})
                 .value_or(element.toUtf8()) == element;
    };
    const bool sameType = count && isOfElement(value) &&
                          isOfElement(lines_.allocationOf(origin)->argument(0)) &&
                          !mentions(value.tokens, {"char"});
    if (sameType) offset = lines_.valueOf(origin.offset);
    if (!offset) origin.key += '+' + spell(origin.offset.tokens);
  }
  ProposedBuffer wanted{parameter.name, element, {count.value_or(QString())}, !count};
  if (!count) {
    const int each = habits_.elementsPerIndex();
    wanted.extents[0] = usualCount() + (each > 1 ? " * " + QString::number(each) : "");
    // A sparse matrix's row offsets have an entry for the end of the last row.
    if (isIntegerType(element) && matchesPattern(parameter.name, "ptr|offset"))
      wanted.extents[0] += " + 1";
  }
  wanted.input = parameter.type.startsWith("const") || habits_.reads(parameter.name);
  wanted.origin = origin;
  const ProposedBuffer& buffer = lines_.addBuffer(wanted);
  QString pointer = buffer.name;
  if (type.contains('(') || buffer.element != element)
    pointer.prepend('(' + (type.contains('(') ? type : element + '*') + ')');
  return offset ? pointer + " + " + bracketed(offset->toUtf8()) : pointer;
}

QString ProposedLaunch::viewFor(const ScannedParameter& parameter, ViewKind kind,
                                const HostExpression& value) {
  const auto extents = [this](int rank) {
    sizes_.removeIf([this](const QString& size) { return lines_.varies(size); });
    if (sizes_.isEmpty() && rank == 1) sizes_.append(declareUsualSize("n"));
    if (rank == 1) return QStringList{usualCount()};
    // Sizes that were chosen for fewer dimensions would make it far too large.
    if (sizes_.isEmpty() || rank > rank_) return QStringList(rank, rank > 2 ? "32" : "256");
    QStringList all;
    for (int axis = 0; axis < rank; ++axis) all.prepend(sizeAlong(std::min(axis, 2)));
    return all;
  };
  const bool pointer = parameter.type.contains('*') || parameter.type.contains('[');
  if (pointer && kind != ViewKind::TensorMap) {
    remarks_.append("no line can make an array of textures or surfaces, so " + parameter.name +
                    " is null");
    hasImage_ = true;
    return "nullptr";
  }
  hasImage_ = hasImage_ || kind != ViewKind::TensorMap;
  return (pointer ? "&" : "") + proposeView(lines_, habits_,
                                            {kind, parameter.name, value, extents,
                                             std::bind_front(&ProposedLaunch::instantiated, this)});
}

QString ProposedLaunch::structOf(const ScannedParameter& parameter, const QString& type) {
  QStringList values;
  for (ScannedParameter member : membersOf(lines_.set, type)) {
    const bool pointer = member.type.contains('*');
    if (pointer) member = {parameter.name + '_' + member.name, "const " + member.type};
    const QString plain = unqualified(member.type);
    if (isIntegerType(plain) && sizes_.isEmpty()) sizes_.append(declareUsualSize("n"));
    values.append(pointer || isIntegerType(plain) || isRealType(plain) || handleKind(member)
                      ? argumentFor(member, {})
                      : "{}");
  }
  if (values.isEmpty() || values.contains("{}")) remarks_.append("fill in " + parameter.name);
  return type + '{' + values.join(", ") + '}';
}

QString ProposedLaunch::argumentFor(const ScannedParameter& parameter,
                                    const HostExpression& value) {
  const QString type = unqualified(parameter.type);
  if (const std::optional<ViewKind> kind = handleKind(parameter))
    return viewFor(parameter, *kind, value);
  const bool pointer = type.contains('*') || type.contains('[');
  const bool null = spell(value.tokens) == "0" ||
                    matchesPattern(lines_.host.variableOf(value).name, "^(nullptr|(?-i:NULL))$");
  if (type.contains(")(")) remarks_.append("fill in " + parameter.name);
  if (type.contains(")(") || (pointer && null)) return "nullptr";
  if (type.count('*') > 1) remarks_.append("fill in the pointers of " + parameter.name);
  if (pointer) return bufferFor(parameter, value);
  if (sizeOf_.contains(parameter.name)) return sizeOf_[parameter.name];
  if (const std::optional<QString> host = lines_.valueOf(value)) return *host;
  if (isIntegerType(type))
    return valueByName(parameter.name).isEmpty() ? sizes_.value(0, "1")
                                                 : valueByName(parameter.name);
  if (type == "bool") return "true";
  return isRealType(type) ? "1.0f" : structOf(parameter, type);
}

}  // namespace kernelpad
