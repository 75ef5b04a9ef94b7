// Programs of many ops, in the format of workloads.js. `tf` uses only the functions that jax-ops.js also gives to jax-js, and
// `js` is the loop that one would write by hand, into an array that is used again.
const positive = (shape) => ({shape, low: 0.5, high: 2});
const small = (shape) => ({shape, low: -0.1, high: 0.1});

let scratch = new Float32Array();
const arrayOf = (length) => (scratch.length === length ? scratch : (scratch = new Float32Array(length)));

const SIDE = 1000;
const gaps = (tf, from, to) => tf.sub(to, tf.expandDims(from, 1));

export const programs = [
  {
    name: 'normalise an image [480,640,3]',
    inputs: [{shape: [480, 640, 3], low: 0, high: 255}, positive([3]), positive([3])],
    tf: (tf, image, mean, deviation) => tf.clipByValue(tf.div(tf.sub(tf.div(image, 255), mean), deviation), -1, 1),
    js(image, mean, deviation) {
      const out = arrayOf(image.length);
      for (let at = 0; at < image.length;) {
        for (let channel = 0; channel < 3; channel++, at++) {
          out[at] = Math.min(Math.max((image[at] / 255 - mean[channel]) / deviation[channel], -1), 1);
        }
      }
      return out;
    },
  },
  {
    name: 'GELU from tanh [256,1536]',
    inputs: [[256, 1536]],
    tf(tf, x) {
      const inner = tf.mul(x, tf.add(tf.mul(tf.square(x), 0.0356774), 0.7978846));
      return tf.mul(tf.mul(tf.add(tf.tanh(inner), 1), 0.5), x);
    },
    js(x) {
      const out = arrayOf(x.length);
      for (let at = 0; at < x.length; at++)
        out[at] = (Math.tanh(x[at] * (x[at] * x[at] * 0.0356774 + 0.7978846)) + 1) * 0.5 * x[at];
      return out;
    },
  },
  {
    name: 'layer norm [640,768]',
    inputs: [[640, 768], [768], [768]],
    tf(tf, x, gain, bias) {
      const offsets = tf.sub(x, tf.mean(x, 1, true));
      const scale = tf.rsqrt(tf.add(tf.mean(tf.square(offsets), 1, true), 1e-5));
      return tf.add(tf.mul(tf.mul(offsets, scale), gain), bias);
    },
    js(x, gain, bias) {
      const [out, width] = [arrayOf(x.length), gain.length];
      for (let start = 0; start < x.length; start += width) {
        let [sum, squares] = [0, 0];
        for (let i = 0; i < width; i++) sum += x[start + i];
        const mean = sum / width;
        for (let i = 0; i < width; i++) squares += (x[start + i] - mean) ** 2;
        const scale = 1 / Math.sqrt(squares / width + 1e-5);
        for (let i = 0; i < width; i++) out[start + i] = (x[start + i] - mean) * scale * gain[i] + bias[i];
      }
      return out;
    },
  },
  {
    name: 'Adam step of 500,000 weights',
    inputs: [[500000], [500000], [500000], positive([500000])],
    tf(tf, weights, slopes, first, second) {
      const mean = tf.add(tf.mul(first, 0.9), tf.mul(slopes, 0.1));
      const spread = tf.add(tf.mul(second, 0.99), tf.mul(tf.square(slopes), 0.01));
      return [mean, spread, tf.sub(weights, tf.div(tf.mul(mean, 0.1), tf.add(tf.sqrt(spread), 1e-8)))];
    },
    js(weights, slopes, first, second) {
      const {length} = weights;
      const [means, spreads, next] = [0, 1, 2].map((part) =>
        arrayOf(3 * length).subarray(part * length, (part + 1) * length),
      );
      for (let at = 0; at < length; at++) {
        const mean = (means[at] = first[at] * 0.9 + slopes[at] * 0.1);
        const spread = (spreads[at] = second[at] * 0.99 + slopes[at] * slopes[at] * 0.01);
        next[at] = weights[at] - (mean * 0.1) / (Math.sqrt(spread) + 1e-8);
      }
      return [means, spreads, next];
    },
  },
  {
    name: 'nearest of 20 colours [50000,3]',
    inputs: [
      [50000, 3],
      [20, 3],
    ],
    tf: (tf, pixels, palette) => tf.min(tf.sum(tf.square(gaps(tf, pixels, palette)), 2), 1),
    js(pixels, palette) {
      const out = arrayOf(pixels.length / 3);
      for (let at = 0; at < pixels.length; at += 3) {
        let least = Infinity;
        for (let entry = 0; entry < palette.length; entry += 3) {
          const distance =
            (palette[entry] - pixels[at]) ** 2 +
            (palette[entry + 1] - pixels[at + 1]) ** 2 +
            (palette[entry + 2] - pixels[at + 2]) ** 2;
          if (distance < least) least = distance;
        }
        out[at / 3] = least;
      }
      return out;
    },
  },
  {
    name: 'gravity among 600 bodies',
    inputs: [[600, 3], positive([600, 1])],
    tf(tf, places, masses) {
      const towards = gaps(tf, places, places);
      const squared = tf.add(tf.sum(tf.square(towards), 2, true), 0.01);
      return tf.sum(tf.mul(towards, tf.div(masses, tf.mul(squared, tf.sqrt(squared)))), 1);
    },
    js(places, masses) {
      const out = arrayOf(places.length);
      for (let own = 0; own < places.length; own += 3) {
        let [sumX, sumY, sumZ] = [0, 0, 0];
        for (let body = 0; body < masses.length; body++) {
          const x = places[3 * body] - places[own];
          const y = places[3 * body + 1] - places[own + 1];
          const z = places[3 * body + 2] - places[own + 2];
          const squared = x * x + y * y + z * z + 0.01;
          const strength = masses[body] / (squared * Math.sqrt(squared));
          sumX += x * strength;
          sumY += y * strength;
          sumZ += z * strength;
        }
        out.set([sumX, sumY, sumZ], own);
      }
      return out;
    },
  },
  {
    name: 'intersection over union, 800 x 600 boxes',
    inputs: [positive([800, 4]), positive([600, 4])],
    tf(tf, first, second) {
      const [a, b] = [tf.split(first, 4, 1), tf.split(tf.transpose(second), 4, 0)];
      const common = (axis) => {
        const [endA, endB] = [a, b].map((box) => tf.add(box[axis], box[axis + 2]));
        return tf.maximum(tf.sub(tf.minimum(endA, endB), tf.maximum(a[axis], b[axis])), 0);
      };
      const both = tf.mul(common(0), common(1));
      return tf.div(both, tf.sub(tf.add(tf.mul(a[2], a[3]), tf.mul(b[2], b[3])), both));
    },
    js(a, b) {
      const out = arrayOf((a.length / 4) * (b.length / 4));
      const common = (i, j) => Math.max(Math.min(a[i] + a[i + 2], b[j] + b[j + 2]) - Math.max(a[i], b[j]), 0);
      let at = 0;
      for (let i = 0; i < a.length; i += 4) {
        for (let j = 0; j < b.length; j += 4) {
          const both = common(i, j) * common(i + 1, j + 1);
          out[at++] = both / (a[i + 2] * a[i + 3] + b[j + 2] * b[j + 3] - both);
        }
      }
      return out;
    },
  },
  {
    name: `Laplacian stencil [${SIDE},${SIDE}]`,
    inputs: [[SIDE, SIDE]],
    tf(tf, grid) {
      const shifted = (down, right) => tf.slice(grid, [1 + down, 1 + right], [SIDE - 2, SIDE - 2]);
      const around = tf.add(tf.add(shifted(-1, 0), shifted(1, 0)), tf.add(shifted(0, -1), shifted(0, 1)));
      return tf.sub(around, tf.mul(shifted(0, 0), 4));
    },
    js(grid) {
      const out = arrayOf((SIDE - 2) ** 2);
      let to = 0;
      for (let row = 1; row < SIDE - 1; row++) {
        for (let at = row * SIDE + 1; at < (row + 1) * SIDE - 1; at++) {
          out[to++] = grid[at - SIDE] + grid[at + SIDE] + grid[at - 1] + grid[at + 1] - 4 * grid[at];
        }
      }
      return out;
    },
  },
  {
    name: 'attention, 8 heads [96,64]',
    inputs: [
      [8, 96, 64],
      [8, 64, 96],
      [8, 96, 64],
    ],
    tf: (tf, queries, keys, values) => tf.matMul(tf.softmax(tf.div(tf.matMul(queries, keys), 8)), values),
  },
  {
    name: 'LSTM, 40 steps, 48 wide',
    inputs: [[40, 48], small([48, 4 * 48]), small([48, 4 * 48])],
    tf(tf, sequence, inward, recurrent) {
      let [hidden, cell] = [tf.slice(sequence, [0, 0], [1, 48]), 0];
      for (const x of tf.split(sequence, 40, 0)) {
        const [enter, stay, leave, candidate] = tf.split(
          tf.add(tf.matMul(x, inward), tf.matMul(hidden, recurrent)),
          4,
          1,
        );
        cell = tf.add(tf.mul(tf.sigmoid(stay), cell), tf.mul(tf.sigmoid(enter), tf.tanh(candidate)));
        hidden = tf.mul(tf.sigmoid(leave), tf.tanh(cell));
      }
      return hidden;
    },
  },
];
