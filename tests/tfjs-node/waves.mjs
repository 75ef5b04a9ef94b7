export const [HEIGHT, WIDTH] = [37, 53];

/** Smooth waves, so that JPEG's loss is small, which differ in every channel. */
export function waveValues(channels) {
  const wave = (_, at) => {
    const [channel, pixel] = [at % channels, Math.floor(at / channels)];
    return 128 + 100 * Math.sin((pixel % WIDTH) / 13 + Math.floor(pixel / WIDTH) / (9 + channel) + channel);
  };
  return Int32Array.from({length: HEIGHT * WIDTH * channels}, wave);
}
