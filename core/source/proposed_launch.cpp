#include "core/source/proposed_launch.h"

#include <QRegularExpression>

namespace kernelpad {
namespace {

/// A template's default may name other parameters, and putting each in could double a type.
constexpr qsizetype kLongestType = 1000;

}  // namespace

ProposedLaunch::ProposedLaunch(ProposedLines& lines, ProposalSubject subject,
                               std::optional<LaunchSite> site, const QByteArrayList& counters)
    : lines_(lines),
      subject_(std::move(subject)),
      habits_(lines.set, subject_.definition),
      site_(std::move(site)) {
  if (!subject_.instantiated) instantiate();
  for (qsizetype index = 0; index < subject_.parameters.size(); ++index) {
    const ScannedParameter& parameter = subject_.parameters[index];
    if (isIntegerType(unqualified(parameter.type)) && !handleKind(parameter) &&
        valueByName(parameter.name).isEmpty() && !dependsOn(given(index), counters))
      sizeParameters_.append(index);
  }
  const auto isStride = [&](qsizetype index) {
    return habits_.multipliesBy(subject_.parameters[index].name);
  };
  const auto ofProduct = [&](qsizetype index) {
    return matchesPattern(subject_.parameters[index].name, "^([mnk]|ld.|.*(rows|col(umn)?s))$");
  };
  rank_ = std::max<qsizetype>(axes(), std::ranges::any_of(sizeParameters_, isStride) ? 2 : 1);
  const auto small =
      std::ranges::count_if(sizeParameters_, std::bind_front(&ProposedLaunch::isSmall, this));
  if (rank_ > 1 && !std::ranges::all_of(sizeParameters_, ofProduct))
    rank_ = std::clamp<qsizetype>(sizeParameters_.size() - small, rank_, 4);
  if (site_ && axes() == 1 && small == sizeParameters_.size()) sharedSize_ = findSharedSize();
}

void ProposedLaunch::instantiate() {
  const ScannedKernel& kernel = *subject_.definition.kernel;
  const QByteArrayList known =
      site_ ? templateArgumentsAt(lines_.set, *site_, kernel) : QByteArrayList();
  QByteArrayList arguments;
  for (const ScannedParameter& parameter : kernel.templateParameters) {
    if (parameter.pack) break;
    QByteArray value = known.value(arguments.size());
    if (value.isEmpty()) value = parameter.defaultValue;
    if (value.isEmpty()) remarks_.append("the template's " + parameter.name + " is a guess");
    if (value.isEmpty() && matchesPattern(parameter.type, "^(class|typename)"))
      value = matchesPattern(parameter.name, "idx|index|size|offset|^int") ? "int" : "float";
    if (value.isEmpty() && parameter.type.contains("bool")) value = "true";
    const Declaration* whole = subject_.definition.source->declarationAt(kernel.nameSpan.offset);
    const bool countsThreads =
        matchesPattern(parameter.name, "thread|block") ||
        (whole != nullptr && spell(whole->body)
                                 .replace(' ', "")
                                 .contains("blockIdx.x*" + parameter.name + "+threadIdx.x")) ||
        (whole != nullptr && spell(whole->tokens).contains("__launch_bounds__(" + parameter.name));
    if (value.isEmpty()) value = habits_.axesOf("threadIdx") == 1 && countsThreads ? "256" : "16";
    if (countsThreads && value.toInt() > 0) threadsByTemplate_ = value;
    arguments.append(value);
  }
  subject_.name = kernel.scope + kernel.name + '<' + arguments.join(", ") + '>';
  for (ScannedParameter& each : subject_.parameters) each.type = instantiated(each.type).toUtf8();
}

QString ProposedLaunch::instantiated(QString text) const {
  const std::vector<Token> name = tokenize(subject_.name);
  const size_t open = findOutsideBrackets(name, "<");
  if (subject_.definition.kernel == nullptr || open + 2 > name.size()) return text;
  const std::vector<Tokens> arguments =
      splitAtCommas(Tokens(name).subspan(open + 1, name.size() - open - 2), true);
  const QList<ScannedParameter>& parameters = subject_.definition.kernel->templateParameters;
  // From the last, since a default may name those before it.
  for (qsizetype at = std::min<qsizetype>(parameters.size(), std::ssize(arguments)); at-- > 0;) {
    if (parameters[at].name.isEmpty() || text.size() >= kLongestType) continue;
    const QRegularExpression word("\\b" + QRegularExpression::escape(parameters[at].name) + "\\b");
    text = text.split(word).join(spell(arguments[static_cast<size_t>(at)]));
  }
  return text;
}

HostExpression ProposedLaunch::given(qsizetype parameter) const {
  if (!site_ || parameter >= std::ssize(site_->arguments)) return {};
  return {site_->arguments[static_cast<size_t>(parameter)], site_->place};
}

bool ProposedLaunch::dependsOn(const HostExpression& value, const QByteArrayList& keys) const {
  HostValues marked(lines_.set);
  for (const QByteArray& key : keys) marked.renamed.insert(key, "__other");
  // Name by name, since one that is unknown would hide the others.
  for (Tokens rest = value.tokens; !rest.empty();
       rest = rest.subspan(std::max<size_t>(1, pathLength(rest)))) {
    if (marked.valueOf({rest.first(pathLength(rest)), value.place})
            .value_or("")
            .contains("__other"))
      return true;
  }
  return false;
}

int ProposedLaunch::axes() const {
  return std::max({1, habits_.axesOf("threadIdx"), habits_.axesOf("blockIdx")});
}

bool ProposedLaunch::isCooperative() const {
  return (site_ && site_->cooperative) || habits_.synchronisesGrid();
}

void ProposedLaunch::add(const QString& remark) {
  for (const qsizetype index : std::as_const(sizeParameters_)) {
    const QByteArray& name = subject_.parameters[index].name;
    const std::optional<QString> derived = lines_.valueOf(given(index));
    if (!sizeOf_.contains(name) || (derived && lines_.varies(*derived))) {
      sizeOf_[name] = derived ? *derived : declareUsualSize(name);
      if (derived && !matchesPattern(*derived, R"(^\w+$)"))
        sizeOf_[name] = lines_.declare(name, *derived);
    }
    if (!sizes_.contains(sizeOf_[name]) && !isSmall(index)) sizes_.append(sizeOf_[name]);
  }
  const QStringList cluster = clusterSize();
  const QString configuration = configure(cluster);
  QStringList arguments;
  for (const ScannedParameter& parameter : std::as_const(subject_.parameters))
    arguments.append(argumentFor(parameter, given(arguments.size())));
  QString line =
      QString("launch %1<<<%2>>>(%3)").arg(subject_.name, configuration, arguments.join(", "));
  if (isCooperative()) line += " cooperative";
  if (!cluster.isEmpty() && habits_.clusterDimensions().isEmpty())
    line += " cluster(" + cluster.join(", ") + ')';
  for (const std::string_view kind : {"tex", "surf"}) {
    const QString fetch = habits_.fetchThrough({}, kind).function;
    if (!fetch.isEmpty() && !hasImage_)
      remarks_.append("no handle was found for the kernel's " + fetch + ", so it is null");
  }
  lines_.addStep(line, remarks_ << remark);
}

}  // namespace kernelpad
