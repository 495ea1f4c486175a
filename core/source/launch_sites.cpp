#include "core/source/launch_sites.h"

#include <QRegularExpression>

namespace kernelpad {
namespace {

constexpr qsizetype kMostInstancesOfAKernel = 4;
constexpr int kMostSitesOfAKernel = 16;
/// Each has the code before it searched.
constexpr int kMostLaunchCalls = 100;

/// Reads the name and the template arguments that end `kernel`.
bool nameKernel(LaunchSite& site, Tokens kernel) {
  if (kernel.empty()) return false;
  size_t name = kernel.size() - 1;
  if (kernel[name].text == ">") {
    const size_t angle = matchingAngle(kernel, name, -1);
    if (angle == 0 || angle >= name) return false;
    site.templateArguments = splitAtCommas(kernel.subspan(angle + 1, name - angle - 1), true);
    name = angle - 1;
  }
  site.name = &kernel[name];
  return true;
}

/// As after "auto kernel = sum<float, 4>;".
void followKernelVariable(LaunchSite& site) {
  constexpr size_t kFarthest = 2000;  // in tokens
  const Tokens before = site.place.codeBefore();
  const Tokens near = before.last(std::min(before.size(), kFarthest));
  const Tokens value = lastAssigned(near, {site.name->text});
  if (value.empty()) return;
  const Tokens rest(value.data(), near.data() + near.size());
  nameKernel(site, withoutCasts(rest.first(findOutsideBrackets(rest, ";"))));
}

std::optional<LaunchSite> siteAt(const Source& source, size_t open) {
  constexpr size_t kLongestLaunch = 1000;  // in tokens
  const Tokens code =
      Tokens(source.code).first(std::min(source.code.size(), open + kLongestLaunch));
  const size_t close = findTriple(code, ">", open + 3);
  LaunchSite site;
  if (close + 3 >= code.size() || code[close + 3].text != "(" ||
      !nameKernel(site, code.first(open)))
    return std::nullopt;
  site.place = {&source, site.name};
  site.configuration = splitAtCommas(code.subspan(open + 3, close - open - 3));
  site.arguments = splitAtCommas(insideBrackets(code, close + 3));
  return site.configuration.size() >= 2 ? std::optional(site) : std::nullopt;
}

/// What a cudaLaunchConfig_t and its attributes were last given.
void readLaunchConfig(LaunchSite& site, const HostExpression& config) {
  const Tokens code = site.place.codeBefore();
  const std::vector<Tokens> listed = elementsOf(config);
  for (const std::string_view member : {"gridDim", "blockDim", "dynamicSmemBytes"}) {
    const size_t index = site.configuration.size();
    Tokens value = lastAssigned(code, {".", member});
    if (value.empty() && listed.size() > std::max<size_t>(index, 1)) value = listed[index];
    site.configuration.push_back(value);
  }
  const Tokens cooperative = lastAssigned(code, {".", "cooperative"});
  site.cooperative = !cooperative.empty() && !cooperative[0].isAnyOf({"0", "false"});
  if (spell(lastAssigned(code, {".", "numAttrs"})) == "0" ||
      !mentions(code, {"cudaLaunchAttributeClusterDimension"}))
    return;
  std::vector<Tokens>& sizes = site.cluster.emplace();
  for (const std::string_view axis : {"x", "y", "z"}) {
    const Tokens size = lastAssigned(code, {"clusterDim", ".", axis});
    if (!size.empty()) sizes.push_back(size);
  }
  if (sizes.empty()) sizes = elementsOf({lastAssigned(code, {"clusterDim"}), site.place});
}

std::optional<LaunchSite> siteOfCall(const HostCall& call) {
  const std::string_view function = call.place.token->text;
  const bool configured = function.starts_with("cudaLaunchKernelEx");
  const bool listed = function == "cudaLaunchKernelEx";
  if (call.arguments.size() < (configured ? 2 : 4)) return std::nullopt;
  // A template's arguments have commas too.
  const Tokens all(call.arguments[0].data(),
                   call.arguments.back().data() + call.arguments.back().size());
  const Tokens rest = all.subspan(configured ? call.arguments[0].size() + 1 : 0);
  const Tokens kernel = rest.empty() ? rest : splitAtCommas(rest, true)[0];
  const std::vector<Tokens> others =
      splitAtCommas(rest.subspan(std::min(rest.size(), kernel.size() + 1)));
  LaunchSite site{call.place};
  if (!nameKernel(site, withoutCasts(kernel))) return std::nullopt;
  const HostCall after{call.place, {}, others};
  if (configured) {
    readLaunchConfig(site, call.argument(0));
  } else {
    site.configuration = {after.argument(0).tokens, after.argument(1).tokens,
                          after.argument(3).tokens};
    site.cooperative = function == "cudaLaunchCooperativeKernel";
  }
  site.arguments = listed ? others : elementsOf(after.argument(configured ? 0 : 2));
  for (Tokens& argument : std::span(site.arguments).first(listed ? 0 : site.arguments.size())) {
    argument = withoutCasts(argument);
    argument = !argument.empty() && argument[0].text == "&" ? argument.subspan(1) : Tokens();
  }
  return site;
}

}  // namespace

bool LaunchSite::fits(const ScannedKernel& kernel) const {
  const qsizetype given = std::ssize(arguments);
  const bool unread = given == 0 && place.token->text.starts_with("cudaLaunch");
  return name->text == viewOf(kernel.name) &&
         (unread || given == kernel.parameters.size() ||
          (given < kernel.parameters.size() && kernel.parameters[given].hasDefault()));
}

std::vector<LaunchSite> findLaunchSites(const SourceSet& set) {
  NameSet kernels;
  for (const Source& source : set.sources()) {
    for (const ScannedKernel& kernel : source.kernels) kernels.insert(viewOf(kernel.name));
  }
  std::vector<LaunchSite> sites;
  int callsLeft = kMostLaunchCalls;
  for (const Source& source : set.sources()) {
    for (size_t at = 0; at < source.code.size(); ++at) {
      const Token& token = source.code[at];
      std::optional<LaunchSite> site;
      if (opensLaunch(source.code, at)) site = siteAt(source, at);
      if (token.isAnyOf({"cudaLaunchKernel", "cudaLaunchCooperativeKernel", "cudaLaunchKernelEx",
                         "cudaLaunchKernelExC"})) {
        if (const auto call = --callsLeft >= 0 ? callAt({&source, &token}) : std::nullopt)
          site = siteOfCall(*call);
      }
      if (site && !kernels.contains(site->name->text)) followKernelVariable(*site);
      if (site) sites.push_back(*site);
    }
  }
  return sites;
}

QByteArrayList templateArgumentsAt(const SourceSet& set, const LaunchSite& site,
                                   const ScannedKernel& kernel) {
  HostValues host(set);
  QByteArrayList arguments;
  for (const ScannedParameter& parameter : kernel.templateParameters) {
    const auto index = static_cast<size_t>(arguments.size());
    std::optional<QByteArray> value;
    if (index < site.templateArguments.size())
      value = host.valueOf({site.templateArguments[index], site.place});
    const QRegularExpression deduces("^(const )?" + QRegularExpression::escape(parameter.name) +
                                     R"(( const)? ?\*?( ?const| ?__restrict__)*$)");
    for (size_t at = 0;
         index >= site.templateArguments.size() && !value && at < site.arguments.size(); ++at) {
      if (deduces.match(kernel.parameters.value(static_cast<qsizetype>(at)).type).hasMatch())
        value = host.typeOf({site.arguments[at], site.place});
    }
    arguments.append(value.value_or(QByteArray()));
  }
  // Those that are left out at the end take their defaults.
  while (std::ssize(site.templateArguments) < arguments.size() && arguments.last().isEmpty() &&
         kernel.templateParameters[arguments.size() - 1].hasDefault())
    arguments.removeLast();
  return arguments;
}

QByteArrayList instancesLaunched(const SourceSet& set) {
  QByteArrayList instances;
  std::unordered_multimap<std::string_view, const ScannedKernel*> templates;
  for (const Source& source : set.sources()) {
    for (const ScannedKernel& kernel : source.kernels) {
      if (!kernel.templateParameters.isEmpty()) templates.emplace(viewOf(kernel.name), &kernel);
    }
  }
  QHash<QByteArray, int> tried;
  QHash<QByteArray, qsizetype> found;
  for (const LaunchSite& site :
       templates.empty() ? std::vector<LaunchSite>() : findLaunchSites(set)) {
    // The address of an overloaded name cannot be taken.
    if (templates.count(site.name->text) != 1) continue;
    const ScannedKernel& kernel = *templates.find(site.name->text)->second;
    if (++tried[kernel.name] > kMostSitesOfAKernel || found[kernel.name] == kMostInstancesOfAKernel)
      continue;
    const QByteArrayList arguments = templateArgumentsAt(set, site, kernel);
    const QByteArray instance = kernel.scope + kernel.name + '<' + arguments.join(", ") + '>';
    if (arguments.contains(QByteArray()) || instances.contains(instance)) continue;
    instances.append(instance);
    ++found[kernel.name];
  }
  return instances;
}

}  // namespace kernelpad
