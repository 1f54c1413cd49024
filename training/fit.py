"""Fits the networks in weights/ to the default model. It needs speech, and no text.

    python training/fit.py WORK --speech 'audiobooks/*.mp3' --speech 'learners/*.opus'

Each --speech is a group of recordings, and the first should be clear, native reading. Every stage
keeps its result in the folder WORK, so a run that is stopped goes on from there. It needs ffmpeg,
a built checkout, and the packages torch, scipy, safetensors and huggingface_hub.
"""
import argparse
import glob
import hashlib
import subprocess
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file

import front
import neurons
import shortened
import teacher
from scenes import RATE, Scenes, standardize

ROOT = Path(__file__).resolve().parent.parent
LEAN_WIDTHS = [128, 384, 416]
FAST_WIDTHS = [64, 128, 256, 320, 384, 384]
CROP = 25 * 320 + 80
CLIP_FRAMES = 400
CLIP = CLIP_FRAMES * 320


def window(samples):
    return torch.from_numpy(standardize(samples))[None]


def measure_fisher(scenes):
    """Which changes of the features change what the model hears."""
    fisher = torch.zeros(512, 512)
    for _ in range(16):
        x = window(scenes.degrade(scenes.speech(4 * RATE)))
        features = teacher.normalize(teacher.convolve(teacher.FRONT, x, teacher.covariance(x))[-1]).requires_grad_()
        heard = torch.distributions.Categorical(logits=teacher.log_probabilities(features) / 2)
        heard.log_prob(heard.sample()).sum().backward()
        rows = features.grad[0] / features.grad[0].norm(dim=1, keepdim=True).sqrt()
        fisher += rows.T @ rows / rows.square().sum()
    return fisher


def make_crops(scenes, count):
    """Half seconds of sound, each with its window's covariance and the model's features."""
    crops = []
    for _ in range(count):
        x = scenes.speech(5 * RATE)
        x = window(scenes.degrade(x) if scenes.chance(0.85) else x)
        covariance = teacher.covariance(x)
        pieces = x[0, :9 * CROP].view(9, 1, CROP)
        for piece in pieces[torch.multinomial(pieces.std((1, 2)).sqrt() + 0.1, 5)]:
            piece = piece * (1 if scenes.chance(0.7) else 10 ** scenes.random.uniform(-1, 0.25))
            features = teacher.normalize(teacher.convolve(teacher.FRONT, piece, covariance)[-1])
            crops.append((piece, covariance, features.half()))
    return [torch.cat(column) for column in zip(*crops)]


def make_metric(fisher, features):
    """A matrix that weighs errors of the features, so that their own variance weighs 1."""
    metric = torch.linalg.cholesky(fisher / fisher.trace() + 0.15 * torch.eye(512) / 512)
    rows = features[:400].float().flatten(0, 1)
    return metric / ((rows - rows.mean(0)) @ metric).square().sum(1).mean().sqrt()


def prune(widths, crops, metric):
    examples = [(crops[0][i:i + 60:5, :5200], crops[1][i:i + 60:5]) for i in range(0, 720, 60)]
    narrow = front.prune(widths, examples, *front.sensitivities(examples, metric))
    return narrow[:-2] + teacher.FRONT[len(narrow) - 2:7] + narrow[-2:]


def label_clips(scenes, work, count):
    """Clean clips, most from the first group, with the model's log-probabilities."""
    clips = [scenes.speech(CLIP, 0 if scenes.chance(0.4) else None) for _ in range(count)]
    clips = np.stack([0.05 * standardize(clip) for clip in clips])
    np.append(clips, np.zeros(80, np.float32)).tofile(work / 'clips.f32')
    subprocess.run(['node', ROOT / 'training/label.js', work / 'clips.f32', work / 'labels.f32'], check=True)
    labels = np.fromfile(work / 'labels.f32', np.float32).reshape(count, CLIP_FRAMES, 32)
    return torch.from_numpy(clips), torch.from_numpy(labels)


def hear_clips(scenes, fast, narrowed, clips, labels):
    """The labels stay those of the clean clip, so in noise the head learns to be unsure."""
    heard = [(*shortened.hear(fast, narrowed, window(np.pad(x, (0, 80)))), label[None])
             for clip, label in zip(clips.numpy(), labels)
             for x in (clip, scenes.degrade(clip))]
    return [torch.cat(column) for column in zip(*heard)]


def reach_layer(scenes, count):
    """Windows as the narrowed layer gets them."""
    windows = []
    for _ in range(count):
        x = scenes.speech(6 * RATE)
        x = window(scenes.degrade(x) if scenes.chance(0.6) else x)
        x = teacher.embed(teacher.normalize(teacher.convolve(teacher.FRONT, x, teacher.covariance(x))[-1]))
        for index in range(neurons.LAYER):
            x = teacher.encoder_layer(x, index)
        windows.append(x)
    return windows


def name_front(prefix, tensors, layers):
    names = {teacher.CONVOLUTION.format(0) + 'layer_norm.' + part: x for part, x in zip(('weight', 'bias'), tensors[7:])}
    for index, (matrix, taps) in enumerate(zip(tensors[:layers], teacher.TAPS)):
        names[teacher.CONVOLUTION.format(index) + 'conv.weight'] = matrix.unflatten(1, (taps, -1)).mT
    return {prefix + name: x for name, x in names.items()}


def to_bytes(name, x):
    """The steps are those that lib/model/network would choose, so rounding again loses nothing."""
    if x.numel() <= 8192:
        return {name: x.float().contiguous()}
    steps = teacher.weight_steps(x.movedim(1, -1).flatten(1)).flatten()
    return {name: (x / steps.view(-1, *[1] * (x.dim() - 1))).round().to(torch.int8).contiguous(), name + '.steps': steps}


def save(folder, lean, narrowed, fast, head):
    tensors = name_front('lean.', lean, len(LEAN_WIDTHS) + 1) | name_front('fast.', fast, 7)
    for name, pair in narrowed.items():
        tensors |= {f'fast.wav2vec2.{name}.{part}': x for part, x in zip(('weight', 'bias'), pair)}
    tensors |= {'fast.head.' + name: x for name, x in head.items()}
    tensors['fast.layers'] = torch.tensor(shortened.LAYERS)
    tensors = {key: value for name, x in tensors.items() for key, value in to_bytes(name, x.detach()).items()}
    checkpoint = hashlib.sha256(Path(teacher.FILE).read_bytes()).hexdigest()
    save_file(tensors, folder / f'{checkpoint[:16]}.safetensors', {'model': teacher.MODEL})


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument('work', type=Path)
    parser.add_argument('--speech', action='append', required=True)
    parser.add_argument('--output', type=Path, default=ROOT / 'weights')
    parser.add_argument('--effort', type=float, default=1, help='the share of the data and the steps to use')
    arguments = parser.parse_args()
    work = arguments.work
    work.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    scenes = Scenes([sorted(glob.glob(pattern)) for pattern in arguments.speech], seed=2)

    def scaled(count):
        return round(count * arguments.effort)

    def stage(name, make):
        path = work / f'{name}.pt'
        if not path.exists():
            print(name, flush=True)
            torch.save(make(), work / 'draft')
            (work / 'draft').rename(path)
        return torch.load(path)

    fisher = stage('fisher', lambda: measure_fisher(scenes))
    crops = stage('crops', lambda: make_crops(scenes, max(scaled(1200), 144)))
    clips = stage('clips', lambda: label_clips(scenes, work, scaled(450)))
    metric = make_metric(fisher, crops[2])
    lean = stage('lean', lambda: front.descend(prune(LEAN_WIDTHS, crops, metric), crops, metric, scaled(900), 0.012, 24))
    fast = stage('fast', lambda: front.descend(prune(FAST_WIDTHS, crops, metric), crops, metric, scaled(1000), 0.03, 24))
    narrowed = stage('neurons', lambda: neurons.narrow(reach_layer(scenes, scaled(80))))
    heard = stage('heard', lambda: hear_clips(scenes, fast, narrowed, *clips))
    head = stage('head', lambda: shortened.fit(*heard, scaled(1000), 0.1))
    save(arguments.output, lean, narrowed, fast, head)


if __name__ == '__main__':
    main()
