// Small networks that were fitted to one checkpoint, and stand in for its costliest parts.
// training/fit.py makes them, and docs/performance/audio.md describes them.
import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Value } from '../onnx/graph';
import type { Layers } from './layers';

/** Convolutions that give nearly the checkpoint's own features, and the shortened network's parts. */
export const LEAN_PREFIX = 'lean.';
export const FAST_PREFIX = 'fast.';

/** A file of fitted weights is named by the SHA-256 of its checkpoint, so no other can get them. */
export async function findFittedWeights(files: readonly string[]): Promise<string | undefined> {
  const hash = createHash('sha256');
  for (const file of files) {
    for await (const bytes of createReadStream(file, { highWaterMark: 1 << 20 }))
      hash.update(bytes as Buffer);
  }
  const fitted = join(
    __dirname,
    '../../../weights',
    `${hash.digest('hex').slice(0, 16)}.safetensors`,
  );
  return existsSync(fitted) ? fitted : undefined;
}

/** The mean of each few frames. The last frame is repeated to fill its group. */
export function joinGroups({ graph, checkpoint }: Layers, frames: Value): Value {
  const [[outputs], [width]] = ['groups', 'frames'].map((part) =>
    checkpoint.shape(`head.${part}.weight`),
  );
  const size = outputs / width;
  const count = graph.op('Squeeze', [graph.op('Shape', [frames], { end: 1 })]);
  const [zero, one, step] = [0, 1, size].map((value) => graph.integers([value], []));
  const members = graph.op('Add', [
    graph.op('Range', [zero, count, step]),
    graph.integers([...Array(size).keys()], [size, 1]),
  ]);
  const rows = graph.op('Min', [members, graph.op('Sub', [count, one])]);
  const gathered = graph.op('Gather', [frames, rows]);
  return graph.op('ReduceMean', [gathered, graph.integers([0])], { keepdims: 0 });
}

/** Logits for each frame, from what the layers made of its group and from the frame itself. */
export function readGroups(layers: Layers, groups: Value, frames: Value): Value {
  const { graph, checkpoint } = layers;
  const [width] = checkpoint.shape('head.frames.weight');
  const parted = graph.op('Reshape', [
    layers.exactLinear(groups, 'head.groups'),
    graph.integers([-1, width]),
  ]);
  const zero = graph.integers([0]);
  const sum = graph.op('Add', [
    graph.op('Slice', [parted, zero, graph.op('Shape', [frames], { end: 1 })]),
    layers.exactLinear(frames, 'head.frames'),
  ]);
  let x = graph.op('Unsqueeze', [graph.op('Transpose', [sum]), zero]);
  for (let index = 0; layers.has(`head.convolutions.${index}`); index++) {
    const name = `head.convolutions.${index}`;
    const reach = checkpoint.shape(`${name}.weight`)[2] >> 1;
    const inputs = [x, layers.tensor(`${name}.weight`), ...layers.bias(name)];
    const convolved = graph.op('Conv', inputs, { pads: [reach, reach] });
    x = graph.op('Add', [x, layers.activation(convolved, 'gelu')]);
  }
  return layers.exactLinear(graph.op('Transpose', [graph.op('Squeeze', [x, zero])]), 'head.output');
}
