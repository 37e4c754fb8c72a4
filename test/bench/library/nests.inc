// The loops, for pcc and for OpenMP. PARALLEL marks a loop, and PARALLEL_NEST the first of two.

void convolve(float* out, const float* in, const float* weights, layer_shape shape) {
  const auto [images, channels, side] = shape;
  PARALLEL_NEST for (int n = 0; n < images; ++n)
    for (int o = 0; o < channels; ++o)
      for (int y = 0; y < side; ++y)
        for (int x = 0; x < side; ++x) {
          float sum = 0;
          for (int c = 0; c < channels; ++c)
            for (int dy = 0; dy < 3; ++dy)
              for (int dx = 0; dx < 3; ++dx) {
                const int row = y + dy - 1, column = x + dx - 1;
                if (row >= 0 && row < side && column >= 0 && column < side)
                  sum += in[((n * channels + c) * side + row) * side + column] *
                         weights[((o * channels + c) * 3 + dy) * 3 + dx];
              }
          out[((n * channels + o) * side + y) * side + x] = sum;
        }
}

void attend(float* out, const float* q, const float* k, const float* v, int heads) {
  PARALLEL_NEST for (int h = 0; h < heads; ++h)
    for (int i = 0; i < sequence; ++i) {
      float scores[sequence], most = -INFINITY, total = 0;
      for (int j = 0; j < sequence; ++j) {
        float dot = 0;
        for (int d = 0; d < head_size; ++d)
          dot += q[(h * sequence + i) * head_size + d] * k[(h * sequence + j) * head_size + d];
        scores[j] = dot / 8;
        most = std::max(most, scores[j]);
      }
      for (float& score : scores) {
        score = std::exp(score - most);
        total += score;
      }
      for (int d = 0; d < head_size; ++d) {
        float sum = 0;
        for (int j = 0; j < sequence; ++j) sum += scores[j] * v[(h * sequence + j) * head_size + d];
        out[(h * sequence + i) * head_size + d] = sum / total;
      }
    }
}

void nearest(int* labels, const float* points, const float* centres, int count, int choices, int length) {
  PARALLEL for (int i = 0; i < count; ++i) {
    float least = INFINITY;
    int label = 0;
    for (int c = 0; c < choices; ++c) {
      float distance = 0;
      for (int d = 0; d < length; ++d) {
        const float apart = points[i * length + d] - centres[c * length + d];
        distance += apart * apart;
      }
      if (distance < least) least = distance, label = c;
    }
    labels[i] = label;
  }
}

void softmax(float* out, const float* in, int rows, int length) {
  PARALLEL for (int i = 0; i < rows; ++i) {
    float most = -INFINITY, total = 0;
    for (int j = 0; j < length; ++j) most = std::max(most, in[i * length + j]);
    for (int j = 0; j < length; ++j) {
      out[i * length + j] = std::exp(in[i * length + j] - most);
      total += out[i * length + j];
    }
    for (int j = 0; j < length; ++j) out[i * length + j] /= total;
  }
}

void running_sums(float* out, const float* in, int n) {
  PARALLEL for (int i = 0; i < n; ++i) {
    float sum = 0;
    for (int j = 0; j < n; ++j) {
      sum += in[i * n + j];
      out[i * n + j] = sum;
    }
  }
}

void blur(float* out, const float* in, int n) {
  PARALLEL for (int y = 0; y < n; ++y)
    for (int x = 0; x < n; ++x) {
      float sum = 0;
      for (int dy = -2; dy <= 2; ++dy)
        for (int dx = -2; dx <= 2; ++dx) sum += in[std::clamp(y + dy, 0, n - 1) * n + std::clamp(x + dx, 0, n - 1)];
      out[y * n + x] = sum * 0.04F;
    }
}

void periodic(float* out, const float* in, int n) {
  PARALLEL for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      out[i * n + j] = 0.2F * (in[i * n + j] + in[i * n + (j + 1) % n] + in[i * n + (j + n - 1) % n] +
                               in[(i + 1) % n * n + j] + in[(i + n - 1) % n * n + j]);
}

void drift(particle* all, int count, float step) {
  PARALLEL for (int i = 0; i < count; ++i) {
    all[i].x += step * all[i].vx;
    all[i].y += step * all[i].vy;
    all[i].z += step * all[i].vz;
  }
}
