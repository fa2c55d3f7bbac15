// The overlay's colours are sRGB with premultiplied alpha, and are blended without conversion to
// linear.

layout(binding = 0) uniform sampler2DArray font;

layout(location = 0) in vec2 uv;
layout(location = 1) in vec4 colour;
layout(location = 0) out vec4 blended;

void main() {
    blended = colour * texture(font, vec3(uv, 0.0));
}
