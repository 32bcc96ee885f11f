// Conversions between texel formats and values.
