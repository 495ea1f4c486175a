#include "core/source/proposal.h"

#include <QRegularExpression>

#include "core/source/kernel_habits.h"
#include "core/source/launch_sites.h"

namespace kernelpad {
namespace {

/// A template's default may name other parameters, and putting each in could double a type.
constexpr qsizetype kLongestType = 1000;

/// `pattern` is a literal.
bool matches(const QString& text, const char* pattern) {
  thread_local std::unordered_map<const char*, QRegularExpression> compiled;
  return text.contains(
      compiled.try_emplace(pattern, pattern, QRegularExpression::CaseInsensitiveOption)
          .first->second);
}

bool namesWord(const QString& text, const QString& word) {
  return text.contains(QRegularExpression("\\b" + QRegularExpression::escape(word) + "\\b"));
}

QString unqualified(QString type) {
  static const QRegularExpression qualifiers(
      R"(\b(const|volatile|__restrict(__)?|__grid_constant__|struct)\b)");
  return type.remove(qualifiers).simplified();
}

bool isInteger(const QString& type) {
  return matches(
      type,
      R"(^((un)?signed|char|short|int|long|u(int|char|short|long)|(std::)?(s?size|ptrdiff|u?int\d+)_t| )+$)");
}

bool isReal(const QString& type) {
  return matches(type, "^(float|double|(__)?half|(__)?nv_bfloat16)$");
}

/// For an integer whose name says that it is not the size of anything; else empty.
QString valueByName(const QString& name) {
  if (matches(name,
              "offset|start|begin|^base|^first|idx|index|shift|^id$|^pad|dir$|layer|mode|flag"))
    return "0";
  return matches(name,
                 "step|^inc|iter|rep(eat|s)|loops?|round|radius|seed|val(ue)?$|scal|factor|(?-i:^["
                 "abrsxv]$)")
             ? "1"
             : "";
}

QString randomValue(const QString& type) {
  if (isReal(type)) return "uniform(0, 1)";
  // Small, since they may be indices.
  if (isInteger(type)) return "randint(0, 16)";
  static const QRegularExpression vector("^(float|double|u?(?:char|short|int|long))([234])$");
  const QRegularExpressionMatch match = vector.match(type);
  if (!match.hasMatch()) return type == "bool" ? "randint(0, 2)" : "{}";
  return "make_" + type + '(' +
         QStringList(match.captured(2).toInt(), randomValue(match.captured(1))).join(", ") + ')';
}

/// "n" for "n * sizeof(float)".
QString elementsIn(QString bytes, const QString& type) {
  if (bytes == "sizeof(" + type + ')') return "1";
  const QString size = "sizeof ?\\( ?" + QRegularExpression::escape(type) + " ?\\)";
  const QRegularExpression factor("^" + size + " ?\\* ?| ?\\* ?" + size + '$');
  const bool product = !bytes.contains(QRegularExpression("[-+<]"));
  return product && bytes.contains(factor) ? bytes.remove(factor)
                                           : '(' + bytes + ") / sizeof(" + type + ')';
}

QString asDim3(const QString& extent) {
  return extent.startsWith("dim3") ? extent : "dim3(" + extent + ')';
}

QString threadsAlong(char axis, const QString& grid, const QString& block, bool blockIsDim3) {
  const auto factor = [](const QString& value) {
    return matches(value, R"(^\w+$)") ? value : '(' + value + ')';
  };
  QString threads = blockIsDim3 ? block + '.' + axis : factor(block);
  if (grid == "1") return threads;
  return (axis != 'x' || grid.contains("dim3") ? asDim3(grid) + '.' + axis : factor(grid)) + " * " +
         threads;
}

class Proposer {
 public:
  Proposer(const SourceSet& set, ProposalSubject subject)
      : set_(set), subject_(std::move(subject)), habits_(set, subject_.definition) {}

  QStringList propose() {
    findSite();
    if (!subject_.instantiated) instantiate();
    declareSizes();
    const QString configuration = configure();
    QStringList arguments;
    for (const ScannedParameter& parameter : std::as_const(subject_.parameters)) {
      const size_t index = arguments.size();
      arguments.append(argumentFor(parameter, site_ && index < site_->arguments.size()
                                                  ? site_->arguments[index]
                                                  : Tokens()));
    }
    lines_.append(QString("//> launch %1<<<%2>>>(%3)")
                      .arg(subject_.name, configuration, arguments.join(", ")));
    return lines_;
  }

 private:
  void findSite() {
    const ScannedKernel* kernel = subject_.definition.kernel;
    if (kernel == nullptr) return;
    for (const LaunchSite& site : findLaunchSites(set_)) {
      const qsizetype given = std::ssize(site.arguments);
      const bool fits =
          given == kernel->parameters.size() ||
          (given < kernel->parameters.size() && kernel->parameters[given].hasDefault());
      if (site.name->text != viewOf(kernel->name) || !fits) continue;
      const bool sameInstance =
          subject_.name.endsWith('<' + templateArgumentsAt(set_, site, *kernel).join(", ") + '>');
      if (!site_ || sameInstance) site_ = site;
      if (sameInstance) return;
    }
  }

  void instantiate() {
    const ScannedKernel& kernel = *subject_.definition.kernel;
    const QByteArrayList known =
        site_ ? templateArgumentsAt(set_, *site_, kernel) : QByteArrayList();
    QByteArrayList arguments;
    for (const ScannedParameter& parameter : kernel.templateParameters) {
      if (parameter.pack) break;
      QByteArray value = known.value(arguments.size());
      if (value.isEmpty()) value = parameter.defaultValue;
      if (value.isEmpty() && matches(parameter.type, "^(class|typename)")) value = "float";
      if (value.isEmpty() && parameter.type.contains("bool")) value = "true";
      const Declaration* whole = subject_.definition.source->declarationAt(kernel.nameSpan.offset);
      const bool countsThreads =
          matches(parameter.name, "thread|block") ||
          (whole != nullptr &&
           spell(whole->tokens).contains("__launch_bounds__(" + parameter.name));
      if (value.isEmpty()) value = habits_.axesOf("threadIdx") == 1 && countsThreads ? "256" : "16";
      if (countsThreads && value.toInt() > 0) threadsByTemplate_ = value;
      arguments.append(value);
      putInTypes(parameter.name, value);
    }
    subject_.name = kernel.scope + kernel.name + '<' + arguments.join(", ") + '>';
  }

  void putInTypes(const QByteArray& name, const QByteArray& value) {
    if (name.isEmpty()) return;
    const QRegularExpression word("\\b" + QRegularExpression::escape(name) + "\\b");
    for (ScannedParameter& each : subject_.parameters) {
      if (each.type.size() < kLongestType)
        each.type = QString(each.type).split(word).join(value).toUtf8();
    }
  }

  QString freeName(const QString& wanted) {
    const auto taken = [&](const QString& name) {
      const QByteArray bytes = name.toUtf8();
      return taken_.contains(name) || set_.macros().find(viewOf(bytes)) != nullptr;
    };
    QString name = wanted.isEmpty() ? "x" : wanted;
    while (taken(name)) name += '_';
    taken_.insert(name);
    return name;
  }

  QString declare(const QString& wanted, const QString& value) {
    QString name = freeName(wanted);
    lines_.append("//> let " + name + " = " + value);
    return name;
  }

  std::optional<QString> hostValue(Tokens expression) const {
    return site_ && !expression.empty()
               ? std::optional<QString>(HostValues(set_, *site_, renamed_).valueOf(expression))
               : std::nullopt;
  }

  std::optional<QString> hostConfiguration(size_t index) const {
    return site_ && index < site_->configuration.size() ? hostValue(site_->configuration[index])
                                                        : std::nullopt;
  }

  /// To the compiler a texture is a number.
  bool isHandle(const ScannedParameter& parameter) const {
    const ScannedKernel* kernel = subject_.definition.kernel;
    return kernel != nullptr &&
           std::ranges::any_of(kernel->parameters, [&](const ScannedParameter& written) {
             return written.name == parameter.name && matches(written.type, "(tex|surf)\\w*Object");
           });
  }

  int axes() const {
    return std::max({1, habits_.axesOf("threadIdx"), habits_.axesOf("blockIdx")});
  }

  /// Whether a smaller value for the host's `variable` would take the whole launch with it.
  bool scalesWith(const Token& variable) const {
    const auto grid =
        HostValues(set_, *site_, {{variable.bytes(), "__size"}}).valueOf(site_->configuration[0]);
    const bool fixedInKernel =
        habits_.uses(variable.text) && set_.macros().find(variable.text) != nullptr;
    return !fixedInKernel && (!grid || grid->contains("__size") || habits_.uses("gridDim"));
  }

  void declareSizes() {
    QList<qsizetype> indices;
    for (qsizetype index = 0; index < subject_.parameters.size(); ++index) {
      const ScannedParameter& parameter = subject_.parameters[index];
      if (isInteger(unqualified(parameter.type)) && !isHandle(parameter) &&
          valueByName(parameter.name).isEmpty())
        indices.append(index);
    }
    const auto isStride = [&](qsizetype index) {
      return habits_.multipliesBy(subject_.parameters[index].name);
    };
    const auto ofProduct = [&](qsizetype index) {
      return matches(subject_.parameters[index].name, "^([mnk]|ld.|.*(rows|col(umn)?s))$");
    };
    rank_ = std::max<qsizetype>(axes(), std::ranges::any_of(indices, isStride) ? 2 : 1);
    if (rank_ > 1 && !std::ranges::all_of(indices, ofProduct))
      rank_ = std::clamp<qsizetype>(indices.size(), rank_, 4);
    for (const qsizetype index : std::as_const(indices)) {
      const auto at = static_cast<size_t>(index);
      const QByteArray& name = subject_.parameters[index].name;
      const QString let = declareSize(
          name, site_ && at < site_->arguments.size() ? site_->arguments[at] : Tokens());
      sizeOf_.insert(name, let);
      if (!sizes_.contains(let)) sizes_.append(let);
    }
  }

  /// A size for the simulator and one for a GPU, which give buffers of a like size at every rank.
  std::pair<QString, QString> usualSizes() const {
    constexpr std::pair<const char*, const char*> kByRank[] = {
        {"4096", "1 << 20"}, {"128", "1024"}, {"32", "128"}, {"16", "64"}};
    return kByRank[rank_ - 1];
  }

  QString usualSize() const {
    return QString("simulated ? %1 : %2").arg(usualSizes().first, usualSizes().second);
  }

  QString declareSize(const QString& name, Tokens given) {
    const bool variable = given.size() == 1 && given[0].isIdentifier();
    if (variable && renamed_.contains(given[0].bytes())) return renamed_[given[0].bytes()];
    const std::optional<QString> host = hostValue(given);
    const QString small = usualSizes().first;
    QString value = host.value_or(usualSize());
    if (host && variable && scalesWith(given[0])) {
      if (host->toLongLong() > small.toLongLong() ||
          matches(*host, R"(^\(?1\w* ?<< ?(1[2-9]|[23]\d)\)?$)")) {
        value = QString("simulated ? %1 : %2").arg(small, *host);
      } else if (host->toLongLong() == 0) {
        value = QString("simulated && (%2) > %1 ? %1 : %2").arg(small, *host);
      }
    }
    // The host's constant may have the parameter's name, and a let cannot name itself.
    QString let = declare(namesWord(value, name) ? name + '_' : name, value);
    if (variable) renamed_.insert(given[0].bytes(), let.toUtf8());
    return let;
  }

  QString blockByHabit() const {
    const int threadAxes = habits_.axesOf("threadIdx");
    const QByteArrayList tile = habits_.tileSizes();
    if (threadAxes == 0 && habits_.uses("blockIdx")) return "1";
    if (threadAxes == 3) return "dim3(8, 8, 4)";
    if (threadAxes == 2) return "dim3(" + (tile.isEmpty() ? "16, 16" : tile.join(", ")) + ')';
    if (!threadsByTemplate_.isEmpty()) return threadsByTemplate_;
    // An array of 32 has a cell for each warp.
    if (tile.size() == 1 && tile[0] != "32" && tile[0].toInt() <= 1024) return tile[0];
    return QString::number(
        subject_.mostThreads.value_or(threadAxes == 0 && sizes_.isEmpty() ? 32 : 256));
  }

  /// For a kernel with no size among its parameters.
  void declareImpliedSize(const std::optional<QString>& grid, const QString& block, bool isDim3) {
    const bool takesData =
        std::ranges::any_of(subject_.parameters, [](const ScannedParameter& parameter) {
          return !isInteger(parameter.type) && !isReal(parameter.type);
        });
    if (!takesData) return;
    const QString bound = habits_.constantBound();
    const QString blocks = grid.value_or(habits_.uses("blockIdx") ? "" : "1");
    if (!bound.isEmpty() || blocks.isEmpty()) {
      sizes_.append(declare("n", bound.isEmpty() ? usualSize() : bound));
    } else {
      for (const char axis : QByteArray("xyz").left(axes()))
        sizes_.append(declare(axes() == 1 ? "n" : QString("n") + axis,
                              threadsAlong(axis, blocks, block, isDim3)));
    }
  }

  QString sizeAlong(int axis) const {
    constexpr const char* kNames[] = {"width|col|^n?x$|^[nw]$", "height|row|^n?y$|^[mh]$",
                                      "depth|^n?z$|batch|chan"};
    const QByteArray bound = habits_.boundAlong(std::string_view("xyz").substr(axis, 1));
    if (sizeOf_.contains(bound)) return sizeOf_[bound];
    const auto named = std::ranges::find_if(
        sizes_, [&](const QString& size) { return matches(size, kNames[axis]); });
    return named != sizes_.end() ? *named : sizes_[std::min<qsizetype>(axis, sizes_.size() - 1)];
  }

  QString rowCount() const {
    const auto rows = std::ranges::find_if(
        sizes_, [this](const QString& size) { return !habits_.multipliesBy(sizeOf_.key(size)); });
    return rows == sizes_.end() ? sizes_[0] : *rows;
  }

  QString gridByHabit(const QString& block, bool isDim3) {
    const int blockAxes = habits_.axesOf("blockIdx");
    if (blockAxes == 0) return "1";
    if (sizes_.isEmpty()) return "2";
    if (!isDim3 && rank_ > 1 && !habits_.numbersThreadsAcrossBlocks()) return rowCount();
    if (!isDim3)
      return block == "1" ? sizeAlong(0) : QString("ceil_div(%1, %2)").arg(sizeAlong(0), block);
    QStringList parts;
    for (int axis = 0; axis < std::max(1, blockAxes); ++axis)
      parts.append(QString("ceil_div(%1, %2.%3)").arg(sizeAlong(axis), block, QChar("xyz"[axis])));
    return "dim3(" + parts.join(", ") + ')';
  }

  QString configure() {
    const std::optional<QString> hostBlock = hostConfiguration(1);
    QString block = hostBlock.value_or(blockByHabit());
    const bool isDim3 = block.contains("dim3") || axes() > 1;
    if (isDim3) block = declare("block", asDim3(block));
    if (isDim3 && hostBlock && hostBlock->startsWith("dim3") && site_->configuration[1].size() == 1)
      renamed_.insert(site_->configuration[1][0].bytes(), block.toUtf8());
    const std::optional<QString> hostGrid = hostConfiguration(0);
    if (hostGrid &&
        std::ranges::none_of(sizes_,
                             [&](const QString& size) { return namesWord(*hostGrid, size); }) &&
        !sizes_.isEmpty() && axes() == 1) {
      fixedThreads_ = threadsAlong('x', *hostGrid, block, isDim3);
    }
    if (sizes_.isEmpty()) declareImpliedSize(hostGrid, block, isDim3);
    const QString grid = hostGrid ? *hostGrid : gridByHabit(block, isDim3);
    const bool hostShares =
        site_ && site_->configuration.size() > 2 && spell(site_->configuration[2]) != "0";
    const QString shared = hostShares || habits_.hasDynamicShared()
                               ? ", " + hostConfiguration(2).value_or("16 << 10")
                               : "";
    return grid + ", " + block + shared;
  }

  /// Room for any index that the sizes could make together.
  QString usualCount() {
    if (!count_.isEmpty()) return count_;
    if (sizes_.isEmpty()) sizes_.append(declare("n", usualSize()));
    if (rank_ == 1 && !fixedThreads_.isEmpty()) sizes_.append(fixedThreads_);
    if (sizes_.size() == 1) return count_ = QStringList(rank_, sizes_[0]).join(" * ");
    if (sizes_.size() == rank_) return count_ = sizes_.join(" * ");
    QString largest = "size_t(" + sizes_[0] + ')';
    for (const QString& size : sizes_.mid(1))
      largest = "max(" + largest + ", size_t(" + size + "))";
    return count_ = QStringList(rank_, declare("largest", largest)).join(" * ");
  }

  QString declareBuffer(const ScannedParameter& parameter, Tokens given) {
    const QString type = unqualified(parameter.type);
    QString element =
        type.left(type.contains('(') ? type.indexOf('(')
                                     : std::max(type.lastIndexOf('*'), type.lastIndexOf('[')))
            .trimmed();
    if (element == "void") element = "float";
    const std::optional<QByteArray> bytes =
        site_ && !given.empty() ? HostValues(set_, *site_, renamed_).bytesOf(given) : std::nullopt;
    QString count = bytes ? elementsIn(*bytes, element) : usualCount();
    if (const int each = habits_.elementsPerIndex(); !bytes && each > 1)
      count += " * " + QString::number(each);
    // A sparse matrix's row offsets have an entry for the end of the last row.
    if (!bytes && isInteger(element) && matches(parameter.name, "ptr|offset")) count += " + 1";
    const bool input = parameter.type.startsWith("const") || habits_.reads(parameter.name);
    const QString zero = isInteger(element) || isReal(element) ? "0" : "{}";
    const QString name =
        freeName(namesWord(count, parameter.name) ? parameter.name + '_' : parameter.name);
    lines_.append(QString("//> buffer %1 %2[%3] = %4")
                      .arg(element, name, count, input ? randomValue(element) : zero));
    return type.contains('(') ? '(' + type + ')' + name : name;
  }

  /// The data members of a plain struct of the file's, or none.
  QList<ScannedParameter> membersOf(const QString& type) const {
    const QByteArray name = type.toUtf8();
    for (const Source& source : set_.sources()) {
      for (const Declaration& declaration : source.outline.declarations) {
        const size_t open = findOutsideBrackets(declaration.tokens, "{");
        if (std::ranges::count(declaration.names, viewOf(name)) == 0 ||
            open == declaration.tokens.size())
          continue;
        const Tokens body = declaration.tokens.subspan(
            open + 1, closingBracket(declaration.tokens, open) - open - 1);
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

  QString structOf(const ScannedParameter& parameter, const QString& type) {
    QStringList values;
    for (ScannedParameter member : membersOf(type)) {
      const bool pointer = member.type.contains('*');
      if (pointer) member = {parameter.name + '_' + member.name, "const " + member.type};
      const bool plain =
          pointer || isInteger(unqualified(member.type)) || isReal(unqualified(member.type));
      if (isInteger(unqualified(member.type)) && sizes_.isEmpty())
        sizes_.append(declare("n", usualSize()));
      values.append(plain ? argumentFor(member, {}) : "{}");
    }
    return type + '{' + values.join(", ") + '}';
  }

  QString argumentFor(const ScannedParameter& parameter, Tokens given) {
    const QString type = unqualified(parameter.type);
    if (type.contains(")(")) return "nullptr";
    if (type.contains('*') || type.contains('[')) return declareBuffer(parameter, given);
    if (isHandle(parameter)) return "0";
    if (sizeOf_.contains(parameter.name)) return sizeOf_[parameter.name];
    if (const std::optional<QString> host = hostValue(given)) return *host;
    if (isInteger(type))
      return valueByName(parameter.name).isEmpty() ? sizes_.value(0, "1")
                                                   : valueByName(parameter.name);
    if (type == "bool") return "true";
    return isReal(type) ? "1.0f" : structOf(parameter, type);
  }

  const SourceSet& set_;
  ProposalSubject subject_;
  KernelHabits habits_;
  std::optional<LaunchSite> site_;
  QString threadsByTemplate_;
  /// How many sizes multiply to make an index.
  qsizetype rank_ = 1;
  /// The lets that are sizes, and the one for each parameter and host variable that has one.
  QStringList sizes_;
  QHash<QByteArray, QString> sizeOf_;
  QHash<QByteArray, QByteArray> renamed_;
  /// How many threads a launch has whose grid does not follow from its sizes, or empty.
  QString fixedThreads_;
  QString count_;
  QSet<QString> taken_{"i", "simulated", "ceil_div", "max", "uniform", "randint"};
  QStringList lines_;
};

}  // namespace

QStringList proposeLines(const SourceSet& set, const ProposalSubject& subject) {
  return Proposer(set, subject).propose();
}

}  // namespace kernelpad
