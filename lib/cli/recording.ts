import { DOCUMENT_EXTENSIONS } from '../formats/documents';
import { companionsOf } from '../formats/saved-emissions';
import type { Transcript } from '../transcript/types';
import type { Command } from './arguments';
import { Pipeline } from './pipeline';
import { usageFailure } from './failure';
import { Inputs } from './files';
import { checkIsFile, extensionOf, isEmissionsPath, readDocument } from './inputs';
import { prepareClips, prepareOutputs, readOutputs, writeOutputs } from './outputs';
import type { Status } from './status';
import { checkConfidence, remarksOn, summarize } from './summary';

function checkInput({ input, transcript, settings }: Command): void {
  if (input !== '-') checkIsFile(input);
  else if (transcript === '-')
    throw usageFailure('standard input can hold the audio or the transcript, not both');
  if (transcript !== undefined && (settings.lm ?? settings.hotwords) !== undefined) {
    throw usageFailure('--lm and --hotwords are for decoding. Leave out the transcript');
  }
  if (isEmissionsPath(input) && (settings.channel ?? settings.track) !== undefined) {
    throw usageFailure('--channel and --track are for audio, not for .npy input');
  }
  if (DOCUMENT_EXTENSIONS.includes(extensionOf(input))) {
    throw usageFailure(`${input}: expected the audio first, and then the transcript`);
  }
  if (!isEmissionsPath(input) && (settings.vocabulary ?? settings.frameSeconds) !== undefined) {
    throw usageFailure('--vocabulary and --frame-seconds are for .npy input. A model has its own');
  }
}

function emissionsOutputs({ input, settings: { saveEmissions } }: Command): string[] {
  if (saveEmissions === undefined) return [];
  if (isEmissionsPath(input))
    throw usageFailure('--save-emissions: the input is emissions already');
  if (isEmissionsPath(saveEmissions))
    return [saveEmissions, ...Object.values(companionsOf(saveEmissions))];
  throw usageFailure(`--save-emissions: expected a name that ends in .npy, got ${saveEmissions}`);
}

/**
 * Aligns or decodes one recording, and writes the results. `callerOutputs` are files that the
 * caller will write: they are checked with the rest, and take the place of standard output.
 */
export async function runRecording(
  request: Command,
  status: Status,
  callerOutputs: string[] = [],
): Promise<Transcript> {
  const { input, transcript, settings } = request;
  checkInput(request);
  const outputs = readOutputs(settings, callerOutputs.length > 0 || settings.clips ? [] : ['-']);
  const source =
    transcript === undefined ? undefined : await readDocument(transcript, settings.encoding);
  const language = settings.language ?? source?.language;
  const job = { input, source, language, outputs };
  const pipeline = new Pipeline(settings, status);
  const inputs = new Inputs([
    ...pipeline.filesOf(input),
    transcript,
    settings.pageAudio,
    settings.lm,
  ]);
  prepareOutputs(job, settings, inputs);
  for (const path of [...callerOutputs, ...emissionsOutputs(request)]) inputs.prepareOutput(path);
  const clips = prepareClips(settings, { inputs, decodes: !source });

  const align = async (path: string): Promise<Transcript> => {
    const result = await pipeline.run(path, source?.text, {
      language,
      isLast: true,
      onProgress: (...progress) => status.progress(...progress),
    });
    status.clear();
    checkConfidence(result, settings.minConfidence);
    await writeOutputs(job, result, settings);
    const remarks = remarksOn(summarize(result), job, settings.model);
    if (remarks) status.note(remarks);
    return result;
  };
  try {
    const result = await (clips ? clips.cut(input, align) : align(input));
    clips?.folder.flush();
    if (clips) status.note(clips.summary());
    return result;
  } finally {
    await pipeline.dispose();
  }
}
