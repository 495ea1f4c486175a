#include <QByteArrayList>

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <random>

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

namespace kernelpad::fuzz {
namespace {

/// Words, single marks and single blanks, which join to the text again.
QByteArrayList piecesOf(QByteArrayView text) {
  const auto inWord = [](char c) { return std::isalnum(static_cast<quint8>(c)) != 0 || c == '_'; };
  QByteArrayList pieces;
  for (qsizetype at = 0; at < text.size(); ++at) {
    if (at == 0 || !inWord(text[at]) || !inWord(text[at - 1])) pieces.emplace_back();
    pieces.last() += text[at];
  }
  return pieces;
}

void mutatePieces(QByteArrayList& pieces, std::minstd_rand& random) {
  static const QByteArrayList numbers =
      QByteArray(
          "0 1 -1 255 2147483647 2147483648 4294967296 99999999999999 9223372036854775807 "
          "18446744073709551615 1e99 1e-99 0.5 nan")
          .split(' ');
  static const QByteArrayList marks =
      QByteArray("( ) [ ] { } < > <<< >>> , ; : = * # \" ' \\ \\\n \n /* */ // //> é “").split(' ');
  const auto below = [&](qsizetype count) { return static_cast<qsizetype>(random() % count); };
  const auto any = [&](const QByteArrayList& list) { return list[below(list.size())]; };
  const auto someFrom = [&](qsizetype at) { return std::min(1 + below(8), pieces.size() - at); };
  const qsizetype at = below(pieces.size());
  const qsizetype other = below(pieces.size());
  const auto number = std::find_if(pieces.begin() + at, pieces.end(), [](const QByteArray& piece) {
    return piece[0] >= '0' && piece[0] <= '9';
  });
  switch (below(6)) {
    case 0:
      pieces.remove(at, someFrom(at));
      break;
    case 1:
      pieces.insert(at, pieces.mid(other, someFrom(other)).join());
      break;
    case 2:
      pieces[at] = any(pieces);
      break;
    case 3:
      pieces.insert(at, any(marks));
      break;
    case 4:
      pieces.insert(at, pieces.mid(at, someFrom(at)).join().repeated(1 + below(40)));
      break;
    default:
      if (number != pieces.end()) *number = any(numbers);
  }
}

}  // namespace
}  // namespace kernelpad::fuzz

/// A changed byte mostly spoils a word, which a parser refuses at once. So most changes are to
/// whole words.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  std::minstd_rand random(seed);
  if (size == 0 || random() % 3 == 0) return LLVMFuzzerMutate(data, size, most);
  QByteArrayList pieces = kernelpad::fuzz::piecesOf({data, static_cast<qsizetype>(size)});
  kernelpad::fuzz::mutatePieces(pieces, random);
  const QByteArray text = pieces.join().left(static_cast<qsizetype>(most));
  std::ranges::copy(text, data);
  return text.size();
}
