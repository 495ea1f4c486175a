#include "core/source/proposed_launch.h"

#include <QRegularExpression>

#include "core/source/proposed_views.h"

namespace kernelpad {
namespace {

/// A template's default may name other parameters, and putting each in could double a type.
constexpr qsizetype kLongestType = 1000;
/// More would only keep the simulator busy, in a kernel that works with any number.
constexpr qint64 kMostFixedBlocks = 64;

QString unqualified(QString type) {
  static const QRegularExpression qualifiers(
      R"(\b(const|volatile|__restrict(__)?|__grid_constant__|struct)\b)");
  return type.remove(qualifiers).simplified();
}

/// For an integer whose name says that it is not the size of anything; else empty.
QString valueByName(const QString& name) {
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

QString asDim3(const QString& extent) {
  return extent.startsWith("dim3") ? extent : "dim3(" + extent + ')';
}

QString threadsAlong(char axis, const QString& grid, const QString& block, bool blockIsDim3) {
  const auto factor = [](const QString& value) {
    return matchesPattern(value, R"(^\w+$)") ? value : '(' + value + ')';
  };
  QString threads = blockIsDim3 ? block + '.' + axis : factor(block);
  if (grid == "1") return threads;
  return (axis != 'x' || grid.contains("dim3") ? asDim3(grid) + '.' + axis : factor(grid)) + " * " +
         threads;
}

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

/// A variable that only copies another stands for that one, by which the buffers may be sized.
HostVariable ProposedLaunch::sizeVariable(HostExpression value) const {
  if (value.tokens.size() == 1) {
    const Tokens copied = lastAssigned(value.place.codeBefore(), {value.tokens[0].text});
    if (copied.size() == 1 && copied[0].isIdentifier() &&
        lines_.set.macros().find(copied[0].text) == nullptr)
      value.tokens = copied;
  }
  return lines_.host.variableOf(value);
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

std::optional<QString> ProposedLaunch::hostConfiguration(size_t index) const {
  if (!site_ || index >= site_->configuration.size()) return std::nullopt;
  const Tokens value = site_->configuration[index];
  if (value.empty() || value[0].text != "{") return lines_.valueOf({value, site_->place});
  const std::optional<QString> parts = lines_.valueOf({insideBrackets(value, 0), site_->place});
  return parts ? std::optional("dim3(" + *parts + ')') : std::nullopt;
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

/// Such as a stride of 2 or a window of 5, which says nothing of how large the problem is.
bool ProposedLaunch::isSmall(qsizetype parameter) const {
  constexpr qint64 kSmallestSize = 9;
  return numberOf(lines_.valueOf(given(parameter)).value_or(""), lines_.set.macros())
             .value_or(kSmallestSize) < kSmallestSize;
}

HostExpression ProposedLaunch::findSharedSize() const {
  constexpr qint64 kMostLeftAlone = 1 << 14;
  const auto namesBehind = [this](const HostExpression& value) {
    HostValues host(lines_.set);
    return host.valueOf(value) ? host.followed : NameSet();
  };
  const NameSet ofGrid = namesBehind({site_->configuration[0], site_->place});
  NameSet ofBuffers;
  for (qsizetype index = 0; index < subject_.parameters.size(); ++index) {
    if (const HostCall* made = lines_.allocationOf(lines_.host.originOf(given(index))))
      ofBuffers.merge(namesBehind(made->argument(1)));
  }
  for (const Token& name : site_->place.codeBefore()) {
    if (!ofGrid.contains(name.text) || ofBuffers.erase(name.text) == 0) continue;
    const HostExpression variable{{&name, 1}, site_->place};
    if (numberOf(HostValues(lines_.set).valueOf(variable).value_or(""), lines_.set.macros()) >
        kMostLeftAlone)
      return variable;
  }
  return {};
}

int ProposedLaunch::axes() const {
  return std::max({1, habits_.axesOf("threadIdx"), habits_.axesOf("blockIdx")});
}

bool ProposedLaunch::isCooperative() const {
  return (site_ && site_->cooperative) || habits_.synchronisesGrid();
}

QByteArrayList ProposedLaunch::sizeVariables() const {
  QByteArrayList keys;
  for (const qsizetype index : sizeParameters_) keys.append(sizeVariable(given(index)).key);
  keys.append(sizeVariable(sharedSize_).key);
  keys.removeAll(QByteArray());
  return keys;
}

/// The host's grid with "__size" for each size, or empty.
QString ProposedLaunch::gridOfSizes() const {
  if (!site_) return {};
  HostValues sizes(lines_.set);
  for (const QByteArray& key : sizeVariables()) sizes.renamed.insert(key, "__size");
  return sizes.valueOf({site_->configuration[0], site_->place}).value_or("");
}

/// Whether the code is plainly written for sizes that are multiples of its blocks.
bool ProposedLaunch::needsWholeBlocks() const {
  const bool bounded = std::ranges::any_of(sizeParameters_, [this](qsizetype index) {
    return habits_.comparesWith(subject_.parameters[index].name);
  });
  if (habits_.uses("load_matrix_sync")) return true;
  if (!bounded && habits_.uses("^")) return true;  // it pairs elements up, as a bitonic sort does
  // The ceil() of a quotient of integers rounds nothing up.
  const QString grid = gridOfSizes().remove("ceil(0.0 + ");
  if (grid.contains("__size") && matchesPattern(grid, "/|>>"))
    return !matchesPattern(grid, R"([+%]|ceil|\d\.|float|double)");
  if (sizeParameters_.isEmpty()) return habits_.constantBound().isEmpty();
  return (rank_ > 1 || habits_.usesClusters()) && !bounded;
}

/// A size for the simulator and one for a GPU, which give buffers of a like size at every rank. If
/// they may, they leave the last block partly empty, which shows a missing test of the bounds.
std::pair<QString, QString> ProposedLaunch::usualSizes() const {
  using Sizes = std::pair<const char*, const char*>;
  constexpr Sizes kWhole[] = {{"4096", "1 << 20"}, {"128", "1024"}, {"32", "128"}, {"16", "64"}};
  // Vectors of four still fit, and a tensor map's rows are whole 16 bytes.
  constexpr Sizes kOdd[] = {{"4004", "1000004"}, {"100", "1004"}, {"30", "130"}, {"14", "62"}};
  constexpr Sizes kForMaps[] = {{"4016", "1000016"}, {"208", "1008"}, {"48", "112"}, {"16", "48"}};
  const auto isMap = [this](const ScannedParameter& each) {
    return handleKind(each) == ViewKind::TensorMap;
  };
  const Sizes* odd = std::ranges::any_of(subject_.parameters, isMap) ? kForMaps : kOdd;
  const bool whole = needsWholeBlocks();
  const auto [small, large] = (whole ? kWhole : odd)[rank_ - 1];
  static const QRegularExpression quotient(R"(__size ?/ ?(\w+)\b(?![.(]))");
  const QString block = whole ? quotient.match(gridOfSizes()).captured(1) : QString();
  const auto inBlocks = [&](const QString& size) {
    const qint64 known = numberOf(block, lines_.set.macros()).value_or(0);
    const bool fits = block.isEmpty() || (known > 0 && numberOf(size, {}).value_or(0) % known == 0);
    return fits ? size : QString("ceil_div(%1, %2) * %2").arg(size, block);
  };
  // All the blocks of a cooperative launch must fit on the device at once.
  return {inBlocks(small), inBlocks(isCooperative() && !habits_.stridesOverGrid() ? small : large)};
}

QString ProposedLaunch::declareUsualSize(const QString& name) {
  const auto [small, large] = usualSizes();
  return lines_.declare(name,
                        small == large ? small : QString("simulated ? %1 : %2").arg(small, large));
}

/// Whether a smaller value for the host's variable would take the whole launch with it.
bool ProposedLaunch::scalesWith(const HostVariable& variable) const {
  HostValues marked(lines_.set);
  marked.renamed.insert(variable.key, "__size");
  const auto grid = marked.valueOf({site_->configuration[0], site_->place});
  const bool fixedInKernel = habits_.uses(viewOf(variable.name)) &&
                             lines_.set.macros().find(viewOf(variable.name)) != nullptr;
  return !fixedInKernel && (!grid || grid->contains("__size") || habits_.stridesOverGrid());
}

QString ProposedLaunch::declareSize(const QString& name, const HostExpression& value) {
  const HostVariable variable = sizeVariable(value);
  if (lines_.host.renamed.contains(variable.key)) return lines_.host.renamed[variable.key];
  std::optional<QString> host = lines_.valueOf(value);
  const QString small = usualSizes().first;
  if (host && !variable.key.isEmpty() && scalesWith(variable)) {
    const std::optional<qint64> known = numberOf(*host, lines_.set.macros());
    const std::optional<qint64> least = numberOf(small, lines_.set.macros());
    if (known && least) {
      if (*known > *least) host = QString("simulated ? %1 : %2").arg(small, *host);
    } else {
      host = QString("simulated && (%2) > %1 ? %1 : %2").arg(small, *host);
    }
  }
  QString let = host ? lines_.declare(name, *host) : declareUsualSize(name);
  if (!variable.key.isEmpty()) lines_.host.renamed.insert(variable.key, let.toUtf8());
  return let;
}

void ProposedLaunch::declareSizes(const QByteArrayList& others) {
  if (!sharedSize_.tokens.empty())
    sizes_.append(declareSize(sharedSize_.tokens[0].bytes(), sharedSize_));
  for (const qsizetype index : std::as_const(sizeParameters_)) {
    const HostExpression value = given(index);
    QByteArrayList keys = others;
    keys.removeOne(sizeVariable(value).key);
    if (dependsOn(value, keys)) continue;
    const QByteArray& name = subject_.parameters[index].name;
    sizeOf_.insert(name, declareSize(name, value));
  }
}

QString ProposedLaunch::blockByHabit() const {
  const int threadAxes = habits_.axesOf("threadIdx");
  const QByteArrayList tile = habits_.tileSizes();
  if (threadAxes == 0 && habits_.uses("blockIdx")) return "1";
  if (threadAxes == 3) return "dim3(8, 8, 4)";
  if (threadAxes == 2) return "dim3(" + (tile.isEmpty() ? "16, 16" : tile.join(", ")) + ')';
  if (!threadsByTemplate_.isEmpty()) return threadsByTemplate_;
  // An array of 32 has a cell for each warp.
  if (tile.size() == 1 && tile[0] != "32" && numberOf(tile[0], lines_.set.macros()) <= 1024)
    return tile[0];
  return QString::number(
      subject_.mostThreads.value_or(threadAxes == 0 && sizes_.isEmpty() ? 32 : 256));
}

/// For a kernel with no size among its parameters.
void ProposedLaunch::declareImpliedSize(const std::optional<QString>& grid, const QString& block,
                                        bool isDim3) {
  const bool takesData =
      std::ranges::any_of(subject_.parameters, [](const ScannedParameter& parameter) {
        return !isIntegerType(parameter.type) && !isRealType(parameter.type);
      });
  if (!takesData) return;
  const QString bound = habits_.constantBound();
  const QString blocks = grid.value_or(habits_.uses("blockIdx") ? "" : "1");
  if (!bound.isEmpty() || blocks.isEmpty() || lines_.varies(blocks + ' ' + block)) {
    sizes_.append(bound.isEmpty() ? declareUsualSize("n") : lines_.declare("n", bound));
  } else {
    for (const char axis : QByteArray("xyz").left(axes()))
      sizes_.append(lines_.declare(axes() == 1 ? "n" : QString("n") + axis,
                                   threadsAlong(axis, blocks, block, isDim3)));
  }
}

QString ProposedLaunch::sizeAlong(int axis) const {
  constexpr const char* kNames[] = {"width|col|^n?x$|^[nw]$", "height|row|^n?y$|^[mh]$",
                                    "depth|^n?z$|batch|chan"};
  const QByteArray bound = habits_.boundAlong(std::string_view("xyz").substr(axis, 1));
  if (sizeOf_.contains(bound)) return sizeOf_[bound];
  const auto named = std::ranges::find_if(
      sizes_, [&](const QString& size) { return matchesPattern(size, kNames[axis]); });
  return named != sizes_.end() ? *named : sizes_[std::min<qsizetype>(axis, sizes_.size() - 1)];
}

QString ProposedLaunch::rowCount() const {
  const auto rows = std::ranges::find_if(
      sizes_, [this](const QString& size) { return !habits_.multipliesBy(sizeOf_.key(size)); });
  return rows == sizes_.end() ? sizes_[0] : *rows;
}

QString ProposedLaunch::gridByHabit(const QString& block, bool isDim3) const {
  const int blockAxes = habits_.axesOf("blockIdx");
  if (blockAxes == 0) return "1";
  if (isCooperative() && habits_.stridesOverGrid()) return "sm_count";
  if (sizes_.isEmpty()) return "2";
  if (!isDim3 && rank_ > 1 && !habits_.numbersThreadsAcrossBlocks()) return rowCount();
  if (!isDim3)
    return block == "1" ? sizeAlong(0) : QString("ceil_div(%1, %2)").arg(sizeAlong(0), block);
  QStringList parts;
  for (int axis = 0; axis < std::max(1, blockAxes); ++axis)
    parts.append(QString("ceil_div(%1, %2.%3)").arg(sizeAlong(axis), block, QChar("xyz"[axis])));
  return "dim3(" + parts.join(", ") + ')';
}

/// Empty for a launch without clusters.
QStringList ProposedLaunch::clusterSize() {
  if (const QByteArrayList fixed = habits_.clusterDimensions(); !fixed.isEmpty())
    return instantiated(fixed.join('\n')).split('\n');
  QStringList sizes;
  const bool hostHasOne = site_ && site_->cluster;
  for (const Tokens size : hostHasOne ? *site_->cluster : std::vector<Tokens>())
    sizes.append(lines_.valueOf({size, site_->place}).value_or(""));
  if (!sizes.isEmpty() && !sizes.contains(QString())) {
    while (sizes.size() > 1 && sizes.last() == "1") sizes.removeLast();
    return sizes;
  }
  if (!hostHasOne && !habits_.usesClusters()) return {};
  const bool plain = !hostHasOne && site_ && site_->place.token->text != "cudaLaunchKernelEx" &&
                     site_->place.token->text != "cudaLaunchKernelExC";
  remarks_.append(plain ? "the host gives no cluster size, so each block is a cluster"
                        : "the cluster's size is a guess");
  return plain ? QStringList() : QStringList{"2"};
}

QString ProposedLaunch::inWholeClusters(const QString& grid, const QStringList& cluster) {
  const auto roundUp = [](const QString& blocks, const QString& size) {
    const int known = blocks.toInt();
    if (size == "1") return blocks;
    if (known > 0 && size.toInt() > 0)
      return QString::number((qint64{known} + size.toInt() - 1) / size.toInt() * size.toInt());
    return QString("ceil_div(%1, %2) * %3").arg(blocks, size, bracketed(size.toUtf8()));
  };
  if (cluster.isEmpty()) return grid;
  if (!grid.contains("dim3") && cluster.size() == 1) return roundUp(grid, cluster[0]);
  const QString blocks = lines_.declare("blocks", asDim3(grid));
  QStringList parts;
  for (int axis = 0; axis < 3; ++axis)
    parts.append(roundUp(blocks + '.' + "xyz"[axis], cluster.value(axis, "1")));
  return "dim3(" + parts.join(", ") + ')';
}

QString ProposedLaunch::configure(const QStringList& cluster) {
  // An earlier launch may have had the same variable with another value.
  const QHash<QByteArray, QByteArray> renamed = lines_.host.renamed;
  const std::optional<QString> hostBlock = hostConfiguration(1);
  QString block = hostBlock.value_or(blockByHabit());
  const bool isDim3 = block.contains("dim3") || axes() > 1;
  if (isDim3) block = lines_.declare("block", asDim3(block));
  if (isDim3 && hostBlock && hostBlock->startsWith("dim3") && !lines_.varies(block) &&
      site_->configuration[1].size() == 1)
    lines_.host.renamed.insert(lines_.host.variableOf({site_->configuration[1], site_->place}).key,
                               block.toUtf8());
  if (site_ && !hostBlock && site_->configuration[1].size() == 1)
    lines_.host.renamed.insert(lines_.host.variableOf({site_->configuration[1], site_->place}).key,
                               block.toUtf8());
  const std::optional<QString> hostGrid = hostConfiguration(0);
  lines_.host.renamed = renamed;
  if (hostGrid && !lines_.varies(*hostGrid + ' ' + block) &&
      std::ranges::none_of(sizes_,
                           [&](const QString& size) { return namesWord(*hostGrid, size); }) &&
      !sizes_.isEmpty() && axes() == 1) {
    fixedThreads_ = threadsAlong('x', *hostGrid, block, isDim3);
  }
  if (sizes_.isEmpty()) declareImpliedSize(hostGrid, block, isDim3);
  QString grid = hostGrid ? *hostGrid : gridByHabit(block, isDim3);
  if (habits_.stridesOverGrid() && numberOf(grid, lines_.set.macros()) > kMostFixedBlocks)
    grid = "simulated ? 8 : " + grid;
  if (site_ && (!hostGrid || !hostBlock))
    remarks_.append(hostBlock ? "the grid is a guess" : "the block is a guess");
  const bool hostShares = site_ && site_->configuration.size() > 2 &&
                          !site_->configuration[2].empty() && hostConfiguration(2) != "0";
  const QString shared = hostShares || habits_.hasDynamicShared()
                             ? ", " + hostConfiguration(2).value_or("16 << 10")
                             : "";
  return inWholeClusters(grid, cluster) + ", " + block + shared;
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
