struct Matrix {
  int width;
  float* values;
};

struct Point {
  float x, y;
};
