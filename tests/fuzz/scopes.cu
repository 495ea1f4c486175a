// Its PTX is the seed that has debug information.
//> options -G
enum Level { Low = -2 };

struct Node {
  int bits : 3;
  Level level;
  Node* next;
  float tile[2][2];
};

__shared__ int seen[4];

__global__ void k(Node* nodes) {
  for (Node node = *nodes; node.next != nullptr; node = *node.next) seen[node.bits] = node.level;
}
