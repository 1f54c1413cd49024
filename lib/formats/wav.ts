export const WAV_HEADER_BYTES = 44;

/** A mono 16-bit WAV file. */
export function toWav(pieces: readonly Float32Array[], sampleRate: number): Buffer {
  const size = 2 * pieces.reduce((sum, { length }) => sum + length, 0);
  const wav = Buffer.alloc(WAV_HEADER_BYTES + size);
  wav.write('RIFF....WAVEfmt ');
  wav.writeUInt32LE(wav.length - 8, 4);
  wav.writeUInt32LE(16, 16); // The size of the format.
  wav.writeUInt16LE(1, 20); // PCM.
  wav.writeUInt16LE(1, 22); // Channels.
  wav.writeUInt32LE(sampleRate, 24);
  wav.writeUInt32LE(2 * sampleRate, 28); // Bytes a second.
  wav.writeUInt16LE(2, 32); // Bytes a sample.
  wav.writeUInt16LE(16, 34); // Bits a sample.
  wav.write('data', 36);
  wav.writeUInt32LE(size, 40);
  const view = new DataView(wav.buffer, wav.byteOffset);
  let offset = WAV_HEADER_BYTES;
  for (const samples of pieces) {
    for (let at = 0; at < samples.length; at++, offset += 2) {
      view.setInt16(
        offset,
        Math.max(-32768, Math.min(Math.round(32768 * samples[at]), 32767)),
        true,
      );
    }
  }
  return wav;
}
