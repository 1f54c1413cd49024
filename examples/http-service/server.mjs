// Takes a form with `audio` and `text`, and returns subtitles or word times. The text may be a
// Whisper's JSON segments, subtitles to retime, or any other document. See docs/deployment.md.
import { isUtf8 } from 'node:buffer';
import { createServer } from 'node:http';
import { CtcAlignError, FORMATS, formatTranscript, isFormatName, parseDocument } from 'ctc-align';
import { loadAligner } from 'ctc-align/audio';

const { HOST = '127.0.0.1', PORT = 3000, MAX_BYTES = 50e6, MAX_JOBS = 2, MODEL } = process.env;
// The client can mend none of these.
const OWN_FAULT = /INTERNAL|SYSTEM|MODEL|DISPOSED|DEPENDENCY|LOAD_FAILED/;
const aligner = await loadAligner({ model: MODEL });
let jobs = 0;

const refusal = (status, message, headers) => ({ status, body: `${message}\n`, headers });
const bytesOf = async (field) => Buffer.from(await new Response(field).arrayBuffer());

async function align(request, format, signal) {
  const form = await new Response(request, { headers: request.headers }).formData().catch(() => {});
  const [audio, text] = [form?.get('audio'), form?.get('text')];
  if (!(audio instanceof Blob) || !text) return refusal(400, 'Send an audio file and a text.');
  const [sound, words] = await Promise.all([bytesOf(audio), bytesOf(text)]);
  if (!isUtf8(words)) return refusal(400, 'Send the text in UTF-8.');
  const source = parseDocument(words.toString(), text.name);
  const transcript = await aligner.align(sound, source.text, { signal, language: source.language });
  const headers = { 'content-type': FORMATS[format].mediaType };
  const body = formatTranscript(transcript, format, { retime: source.subtitles });
  return { status: 200, body, headers };
}

async function handle(request, signal) {
  const format = request.url.slice(1);
  if (request.method !== 'POST' || !isFormatName(format)) {
    return refusal(404, `POST to one of /${Object.keys(FORMATS).join(', /')}.`);
  }
  // Node reads no more of a body than this header announces.
  const size = Number(request.headers['content-length']);
  if (!size) return refusal(411, 'Send a Content-Length.');
  if (size > MAX_BYTES) return refusal(413, `Send at most ${MAX_BYTES} bytes.`);
  // Counted before the body is read, so that memory is bounded too.
  if (jobs >= MAX_JOBS) return refusal(503, 'Busy.', { 'retry-after': 5 });
  jobs++;
  try {
    return await align(request, format, signal);
  } catch (error) {
    if (signal.aborted) return refusal(499, 'The client left.');
    if (error instanceof CtcAlignError && !OWN_FAULT.test(error.code)) {
      return refusal(422, `${error.code}: ${error.message}`);
    }
    console.error(error);
    return refusal(500, 'Internal error.');
  } finally {
    jobs--;
  }
}

const server = createServer(async (request, response) => {
  const client = new AbortController();
  response.on('close', () => client.abort());
  const { status, body, headers } = await handle(request, client.signal);
  response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8', ...headers }).end(body);
  console.log(status, request.method, request.url);
});

server.listen(PORT, HOST, () => console.log(`http://${HOST}:${server.address().port}`));
process.once('SIGTERM', () => server.close(() => aligner.dispose()));
