#include "core/source/host_call_sites.h"

#include <QRegularExpression>

#include "core/source/launch_sites.h"
#include "core/source/loop_rounds.h"
#include "core/source/name_flow.h"
#include "core/source/pointer_types.h"

namespace kernelpad {
namespace {

/// Which argument is the size in bytes, for the functions that have one.
std::optional<size_t> sizeArgumentOf(const Token& function) {
  if (function.text == "malloc") return 0;
  if (function.isAnyOf({"cudaMalloc", "cudaMallocManaged", "cudaMallocHost", "cudaHostAlloc",
                        "cudaMallocAsync"}))
    return 1;
  if (function.isAnyOf({"cudaMemcpy", "cudaMemcpyAsync", "cudaMemcpyToSymbol",
                        "cudaMemcpyFromSymbol", "cudaMemset", "cudaMemsetAsync"}))
    return 2;
  return std::nullopt;
}

bool isWatchedCall(const Token& name) {
  const auto starts = [&](std::string_view prefix) { return name.text.starts_with(prefix); };
  return name.isAnyOf({"malloc", "free"}) || starts("cudaMalloc") || starts("cudaHost") ||
         starts("cudaMemcpy") || starts("cudaMemset") || starts("cudaFree") ||
         starts("cudaGraphLaunch") || starts("cudaCreateTexture") || starts("cudaCreateSurface");
}

/// Of "(float*)&a.b[i] + 4" it is "a.b". Empty if it starts with no variable.
Tokens variableIn(Tokens argument) {
  Tokens rest = withoutCasts(argument);
  while (!rest.empty() && rest[0].isAnyOf({"&", "*"})) rest = withoutCasts(rest.subspan(1));
  const size_t length = pathLength(rest);
  return length < rest.size() && rest[length].isAnyOf({"(", "{", ":", "<"}) ? Tokens()
                                                                            : rest.first(length);
}

/// The variable that is given the result of the call at `name`.
Tokens receiverOf(Tokens code, size_t name) {
  size_t equals = name;
  while (equals > 1 && !code[equals].isAnyOf({"=", ";", "{", "}", ","})) --equals;
  return code[equals].text == "=" && code[equals - 1].isIdentifier() ? code.subspan(equals - 1, 1)
                                                                     : Tokens();
}

qint64 bytesOfNumberType(const QString& type) {
  static const std::pair<QRegularExpression, qint64> kSizes[] = {
      {QRegularExpression(R"(\A(?:(?:unsigned )?short|u?int16_t|_*half|_*nv_bfloat16)\z)"), 2},
      {QRegularExpression(R"(\A(?:float|int|unsigned|unsigned int|uint|u?int32_t)\z)"), 4},
      {QRegularExpression(
           R"(\A(?:double|size_t|u?int64_t|(?:unsigned )?long(?: long)?(?: int)?|(?:float|int)2)\z)"),
       8},
      {QRegularExpression(R"(\A(?:float4|u?int4|double2)\z)"), 16}};
  for (const auto& [pattern, bytes] : kSizes)
    if (type.contains(pattern)) return bytes;
  return 0;
}

bool usesLibrary(Tokens code, size_t at) {
  return code[at].isAnyOf({"thrust", "cub"}) && at + 1 < code.size() && code[at + 1].text == ":";
}

/// The number that ends an argument such as "4096", "1e8" or "--size=4096".
std::optional<qint64> numberEnding(const QString& argument) {
  static const QRegularExpression form(R"((?:\A|=|\A-[a-zA-Z])(\d+(?:\.\d+)?(?:e\d+)?)\z)");
  bool read = false;
  const double number = form.match(argument).captured(1).toDouble(&read);
  return read && number < 0x1p62 ? std::optional(static_cast<qint64>(number)) : std::nullopt;
}

void applyArgumentsTo(QList<SizeConstant>& constants, const QStringList& arguments) {
  constexpr qint64 kLargestShift = 62;
  QSet<QString> overridden;
  QList<SizeConstant> given;
  for (SizeConstant constant : std::as_const(constants)) {
    if (constant.origin != SizeConstant::Origin::Argument) continue;
    const QString text = arguments.value(constant.argument - 1);
    if (constant.argument > 0 ? text.isEmpty()
                              : std::ranges::none_of(arguments, [](const QString& each) {
                                  return numberEnding(each).has_value();
                                }))
      continue;
    constant.edit.old = text;
    constant.value = numberEnding(text).value_or(0);
    if (constant.exponent) constant.value = qint64{1} << std::min(constant.value, kLargestShift);
    overridden.insert(constant.name);
    given.append(constant);
  }
  constants.removeIf([&](const SizeConstant& constant) {
    return constant.origin == SizeConstant::Origin::Argument || overridden.contains(constant.name);
  });
  constants += given;
  std::ranges::stable_sort(constants, std::greater(), &SizeConstant::value);
}

/// The functions that launch a kernel, or call one that does, up to a few calls deep.
NameSet launchersIn(const std::vector<const Source*>& sources) {
  constexpr int kDeepestCall = 4;
  NameSet names;
  const auto launches = [&](Tokens body) {
    for (size_t at = 0; at < body.size(); ++at)
      if (opensLaunch(body, at) || usesLibrary(body, at) || names.contains(body[at].text))
        return true;
    return false;
  };
  for (int depth = 0; depth < kDeepestCall; ++depth) {
    for (const Source* source : sources) {
      for (const Declaration& function : source->outline.declarations) {
        if (function.kind == Declaration::Kind::HostFunction && !function.names.empty() &&
            launches(function.body))
          names.insert(function.names.back());
      }
    }
  }
  return names;
}

class SiteFinder {
 public:
  explicit SiteFinder(const std::vector<const Source*>& sources)
      : sources_(sources), flow_(sources) {}

  QList<HostCallSite> sites;

  /// Only after all the calls.
  void addLaunch(const LaunchSite& launch) {
    if (!affords(launch.place)) return;
    HostCallSite site = siteAt(launch.place, "launch", launch.arguments);
    if (!launch.configuration.empty()) site.sizes = ownConstantsIn({launch.configuration[0]});
    addSizes(countsIn(launch.arguments), site);
    addSizes(loopCountsOfKernel(*launch.name), site);
    if (site.sizes.isEmpty()) addSizes(allocated_, site);
    // A smaller block would make no less work, and may be what the kernel counts on.
    if (launch.configuration.size() > 1) {
      for (const SizeConstant& ofBlock : flow_.constantsIn({launch.configuration[1]})) {
        site.sizes.removeIf([&](const SizeConstant& constant) {
          return constant == ofBlock && constant.value <= 1024;
        });
      }
    }
    countRounds(launch.place, site);
    sites.append(site);
  }

  void addCalls(const SourceSet& set, const Source& source, const NameSet& launchers) {
    for (const Token& token : source.code) {
      const auto call = isWatchedCall(token) && affords({&source, &token})
                            ? callAt({&source, &token})
                            : std::nullopt;
      if (call) addCall(set, *call);
      if (launchers.contains(token.text)) addOwnCall({&source, &token});
      if (flow_.isDeviceVector(token.text) && vectors_.insert(token.text).second)
        allocated_ += ownConstantsIn({Tokens(&token, 1)});
    }
  }

  /// Only after all the calls. It is not known which of their numbers Thrust or CUB take as sizes.
  void addLibraryStatements(const Source& source) {
    const Tokens code = source.code;
    for (size_t at = 0; at < code.size(); ++at) {
      const HostPlace place{&source, &code[at]};
      if ((!usesLibrary(code, at) && !flow_.isDeviceVector(code[at].text)) ||
          !isInHostBody(place) || !affords(place))
        continue;
      const size_t first = at;
      while (at + 1 < code.size() && !code[at].isAnyOf({";", "{"})) ++at;
      HostCallSite site = siteAt(place, "library", {});
      addSizes(countsIn({code.subspan(first, at - first)}), site);
      if (site.sizes.isEmpty()) addSizes(allocated_, site);
      countRounds(place, site);
      sites.append(site);
    }
  }

  /// Last of all. A loop that counts up to a buffer's size goes through it in pieces, and that must
  /// shrink as a size does.
  void takeBoundsAsSizes() {
    for (HostCallSite& site : sites) {
      for (const SizeConstant& bound : std::as_const(site.roundCounts))
        if (allocated_.contains(bound)) addSizes({bound}, site);
      site.roundCounts.removeIf(
          [&](const SizeConstant& bound) { return allocated_.contains(bound); });
    }
  }

 private:
  /// Each site takes a pass over its function, so a generated one with thousands would take
  /// minutes. Those past the budget are left without a site, as the calls that a macro writes are.
  bool affords(const HostPlace& place) {
    const Declaration* around = place.function();
    tokensLeft_ -= std::ssize(around != nullptr ? around->tokens : Tokens(place.source->code));
    return tokensLeft_ > 0;
  }

  static void addSizes(const QList<SizeConstant>& constants, HostCallSite& site) {
    for (const SizeConstant& constant : constants)
      if (!site.sizes.contains(constant)) site.sizes.append(constant);
    std::ranges::stable_sort(site.sizes, std::greater(), &SizeConstant::value);
  }

  /// Any other constant may be a seed or a modulus, which an edit must leave alone.
  QList<SizeConstant> countsIn(const std::vector<Tokens>& arguments) const {
    static const QRegularExpression counts(
        R"(\A[NMK]\z|\Anum|size|count|len|iter|steps|samples|trials|rounds|elem)",
        QRegularExpression::CaseInsensitiveOption);
    QList<SizeConstant> constants = ownConstantsIn(arguments);
    constants.removeIf([&](const SizeConstant& constant) {
      return !allocated_.contains(constant) && !constant.name.contains(counts);
    });
    return constants;
  }

  /// A smaller count may be that of a tile, or of a histogram's bins.
  QList<SizeConstant> loopCountsOfKernel(const Token& name) const {
    constexpr qint64 kLeastCount = 5000;
    QList<SizeConstant> constants;
    for (const Source* source : sources_) {
      for (const Declaration& kernel : source->outline.declarations) {
        if (kernel.kind == Declaration::Kind::Device && !kernel.names.empty() &&
            kernel.names.back() == name.text)
          constants += constantsOfBounds(loopBoundsIn(kernel.body), *source, "the kernel's loop");
      }
    }
    constants.removeIf([](const SizeConstant& constant) { return constant.value < kLeastCount; });
    return constants;
  }

  /// `unnamed` is the name for a bound that is written as a number.
  QList<SizeConstant> constantsOfBounds(const std::vector<Tokens>& bounds, const Source& source,
                                        const QString& unnamed) const {
    QList<SizeConstant> constants = ownConstantsIn(bounds);
    for (const Tokens bound : bounds) {
      if (const auto written = plainConstant(unnamed, bound, source.file);
          written && isOwn(*written))
        constants.append(*written);
    }
    return constants;
  }

  static bool isInHostBody(const HostPlace& place) {
    const Declaration* around = place.function();
    return around != nullptr && around->kind != Declaration::Kind::Device &&
           !around->body.empty() && place.token >= around->body.data();
  }

  void addCall(const SourceSet& set, const HostCall& call) {
    const Token& name = *call.place.token;
    const Tokens code = call.place.source->code;
    std::vector<Tokens> pointers = call.arguments;
    if (name.text == "malloc") pointers = {receiverOf(code, &name - code.data())};
    HostCallSite site = siteAt(call.place, name.bytes(), pointers);
    const std::optional<size_t> sizeAt = sizeArgumentOf(name);
    const Tokens size = sizeAt ? call.argument(*sizeAt).tokens : Tokens();
    if (name.text.starts_with("cudaMalloc") || name.text == "cudaHostAlloc") {
      site.sizes = ownConstantsIn(sizeAt ? std::vector{size} : call.arguments);
      allocated_ += site.sizes;
      // Here the & belongs.
      if (!site.arguments.isEmpty()) site.arguments[0].remove('&');
    }
    if (name.text == "cudaGraphLaunch") countRounds(call.place, site);
    if (!size.empty() && !pointers.empty())
      describeElements(set, call.place, pointers[0], size, site);
    sites.append(site);
  }

  void addOwnCall(const HostPlace& place) {
    if (!isInHostBody(place) || !affords(place)) return;
    HostCallSite site = siteAt(place, "call", {});
    countRounds(place, site);
    sites.append(site);
  }

  void describeElements(const SourceSet& set, const HostPlace& place, Tokens pointer, Tokens size,
                        HostCallSite& site) const {
    static const QRegularExpression small(R"(char|void|bool|int8|byte|BYTE|u8|fp8|auto)");
    const Tokens written = pointeeTypeOf(variableIn(pointer), place);
    if (written.empty()) return;
    const bool ofPointers = written.back().text == "*";
    const QString type = ofPointers
                             ? spell(written)
                             : HostValues(set).valueOf({written, place}).value_or(spell(written));
    if (!ofPointers && type.contains(small)) return;
    site.elementType = type;
    site.elementBytes = ofPointers ? qint64{sizeof(void*)} : bytesOfNumberType(type);
    if (!lacksSizeof(size, site.elementBytes)) return;
    site.sizeWithoutSizeof = spell(size);
    site.sizeIsCount = std::ranges::any_of(size, &Token::isIdentifier) &&
                       isMultipliedBySizeof(size, place.source->code);
  }

  static HostCallSite siteAt(const HostPlace& place, const QString& function,
                             const std::vector<Tokens>& arguments) {
    const SourceFile& file = place.source->file;
    const Tokens code = place.source->code;
    // The compiler may give a call any line of its statement.
    auto first = static_cast<size_t>(place.token - code.data());
    size_t last = first;
    while (first > 0 && !code[first - 1].isAnyOf({";", "{", "}"})) --first;
    while (last + 1 < code.size() && !code[last].isAnyOf({";", "{"})) ++last;
    HostCallSite site{
        {file.name(), file.lineAt(code[first].offset)}, file.lineAt(code[last].offset), function};
    for (const Tokens argument : arguments) {
      const Tokens bare = withoutCasts(argument);
      const bool ofPointer =
          bare.size() == 2 && bare[0].text == "&" && !pointeeTypeOf(bare.last(1), place).empty();
      site.arguments.append(spell(ofPointer ? bare : variableIn(argument)));
    }
    return site;
  }

  /// Headers from elsewhere are a library's, whose numbers are not the user's to change.
  bool isOwn(const SizeConstant& constant) const {
    return constant.origin != SizeConstant::Origin::Source ||
           QFileInfo(constant.edit.file)
               .absolutePath()
               .startsWith(QFileInfo(sources_[0]->file.name()).absolutePath());
  }

  QList<SizeConstant> ownConstantsIn(const std::vector<Tokens>& expressions) const {
    constexpr int kMostNumbers = 6;
    QList<SizeConstant> own;
    for (const SizeConstant& constant : flow_.constantsIn(expressions)) {
      if (isOwn(constant) &&
          (own.size() < kMostNumbers || constant.origin != SizeConstant::Origin::Source))
        own.append(constant);
    }
    return own;
  }

  /// A factor such as 4 for a float may well be meant as one.
  bool lacksSizeof(Tokens size, qint64 elementBytes) const {
    const std::string factor = std::to_string(elementBytes);
    return std::ranges::none_of(flow_.inputsOf(size), [&](Tokens input) {
      return mentions(input, {"sizeof"}) || (mentions(input, {"*"}) && mentions(input, {factor}));
    });
  }

  static bool isMultipliedBySizeof(Tokens size, Tokens code) {
    const auto standsAt = [&](size_t at) {
      return at > 0 && at + size.size() < code.size() &&
             std::ranges::equal(code.subspan(at, size.size()), size, {}, &Token::text,
                                &Token::text);
    };
    for (size_t at = size.size() + 1; at + 3 < code.size(); ++at) {
      if (code[at].text != "sizeof") continue;
      const size_t before = at - 1 - size.size();
      const size_t after = closingBracket(code, at + 1) + 2;
      if (code[at - 1].text == "*" && standsAt(before) && code[before - 1].isAnyOf({"(", ",", "="}))
        return true;
      if (standsAt(after) && code[after - 1].text == "*" &&
          code[after + size.size()].isAnyOf({")", ",", ";"}))
        return true;
    }
    return false;
  }

  void countRounds(const HostPlace& place, HostCallSite& site) const {
    const LoopRounds loops = roundsAt(place, flow_);
    site.rounds = loops.rounds;
    site.unconditional = loops.unconditional;
    site.roundCounts = constantsOfBounds(loops.bounds, *place.source, "the loop's count");
  }

  const std::vector<const Source*>& sources_;
  NameFlow flow_;
  /// Those that the size of some allocation depends on.
  QList<SizeConstant> allocated_;
  NameSet vectors_;
  qint64 tokensLeft_ = 10'000'000;
};

}  // namespace

QList<HostCallSite> findHostCallSites(const std::vector<const SourceSet*>& sets) {
  std::vector<const Source*> sources;
  QSet<QString> names;
  for (const SourceSet* set : sets) {
    for (const Source& source : set->sources()) {
      if (!names.contains(source.file.name())) sources.push_back(&source);
      names.insert(source.file.name());
    }
  }
  // A header that several files include is read once.
  const auto isFirst = [&](const Source* source) {
    return std::ranges::count(sources, source) > 0;
  };
  const NameSet launchers = launchersIn(sources);
  SiteFinder finder(sources);
  for (const SourceSet* set : sets) {
    for (const Source& source : set->sources())
      if (isFirst(&source)) finder.addCalls(*set, source, launchers);
  }
  for (const SourceSet* set : sets) {
    for (const LaunchSite& launch : findLaunchSites(*set))
      if (isFirst(launch.place.source)) finder.addLaunch(launch);
  }
  for (const Source* source : sources) finder.addLibraryStatements(*source);
  finder.takeBoundsAsSizes();
  return finder.sites;
}

void applyArguments(QList<HostCallSite>& sites, const QStringList& arguments) {
  for (HostCallSite& site : sites) {
    applyArgumentsTo(site.sizes, arguments);
    applyArgumentsTo(site.roundCounts, arguments);
  }
}

bool definesMain(const SourceFile& file) {
  const std::vector<Token> code = codeTokens(file.tokens());
  for (size_t at = 1; at + 1 < code.size(); ++at) {
    if (code[at].text == "main" && code[at + 1].text == "(" && code[at - 1].isIdentifier())
      return true;
  }
  return false;
}

}  // namespace kernelpad
