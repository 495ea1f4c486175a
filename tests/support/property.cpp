#include "tests/support/property.h"

#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <sstream>

namespace kernelpad::test {

QString checkOnJoinedTexts(const QByteArrayList& pieces,
                           const std::function<bool(const QByteArray&)>& holds) {
  std::vector<std::string> known;
  for (const QByteArray& piece : pieces) known.push_back(piece.toStdString());
  const auto piece = rc::gen::weightedOneOf<std::string>(
      {{30, rc::gen::elementOf(known)},
       {1, rc::gen::resize(4, rc::gen::arbitrary<std::string>())}});

  rc::detail::TestParams parameters;
  parameters.seed = 1;
  parameters.maxSuccess = 3000;
  parameters.maxSize = 40;
  rc::detail::TestListenerAdapter quiet;
  const rc::detail::TestResult result = rc::detail::checkTestable(
      [&] {
        QByteArray text;
        for (const std::string& part : *rc::gen::container<std::vector<std::string>>(piece))
          text.append(part);
        return holds(text);
      },
      rc::detail::TestMetadata(), parameters, quiet);
  if (result.is<rc::detail::SuccessResult>()) return {};
  std::ostringstream account;
  printResultMessage(result, account);
  return QString::fromStdString(account.str());
}

}  // namespace kernelpad::test
