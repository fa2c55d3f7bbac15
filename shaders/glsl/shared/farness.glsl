// A depth in the form that fits a 16-bit float beside a colour. It grows by 1 as distance doubles.

const float SKY_FARNESS = 60.0;

float farness_of(float depth) {
    return depth > 0.0 ? 1.0 - log2(depth) : SKY_FARNESS;
}
