// Eigen with its default flags, which use SSE, GCC's built-ins and inline assembly.
// FLAGS: -I/usr/include/eigen3
#include <Eigen/Core>
#include <cstdio>
#include <vector>

int main() {
  const int n = 400;
  std::vector<Eigen::Vector3d> points(n);
  std::vector<Eigen::Vector4d> weights(n, Eigen::Vector4d(1, 2, 3, 4));
  for (int i = 0; i < n; ++i) points[i] = Eigen::Vector3d(i, 1, -i * 0.5);
  Eigen::Matrix3d turn;
  turn << 0, -1, 0, 1, 0, 0, 0, 0, 2;
  Eigen::VectorXd lengths(n);
  [[parallel]] for (int i = 0; i < n; ++i) {
    const Eigen::Vector4d scaled = weights[i] * i + weights[i];
    weights[i] = scaled.cwiseMin(25.0);
    lengths(i) = (turn * points[i] + Eigen::Vector3d::UnitZ()).norm();
  }
  std::printf("%.6f %.6f\n", weights[9].sum(), lengths.sum());
}
