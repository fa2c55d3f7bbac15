// Logarithmic depth, which fits a 16-bit float beside a colour. It grows by 1 as distance doubles.

const float SKY_LOG_DEPTH = 60.0;

float log_depth_of(float depth) {
    return depth > 0.0 ? 1.0 - log2(depth) : SKY_LOG_DEPTH;
}
